package catalog

// These owners don't need their finished pods and Jobs.
var disposable = []Owner{{
	Kind: "CronJob.batch",
	Risk: "That overrides the history limits of every CronJob there.",
	// Read in kubernetes/kubernetes at 003e86297d: syncCronJob.
}, {
	Kind: "ScaledJob.keda.sh",
	Note: "A Job TTL can delete its Jobs before the ScaledJob's history limits would.",
	// Read in kedacore/keda at 8b4f083ca: getRunningJobCount.
}, {
	Kind: "Challenge.acme.cert-manager.io",
	Note: "cert-manager starts a fresh solver pod if the challenge is still open.",
	// Read in cert-manager/cert-manager at 2d0d7f7f7: ensurePod.
}, {
	Kind: "CloneSet.apps.kruise.io",
	Risk: "A finished pod's PersistentVolumeClaims are deleted with it, unless the CloneSet reuses them.",
	// Read in openkruise/kruise at 07169cfac: cleanupPVCs.
}, {
	Kind:     "VirtualMachineInstance.kubevirt.io",
	Finished: &FinishedStatus{State: "phase", Final: values("Succeeded", "Failed")},
	Note:     "Each live migration leaves a finished launcher pod.",
	// Read in kubevirt/kubevirt at d923fdb815: CurrentVMIPod.
}, {
	Kind: "CephCluster.ceph.rook.io",
	Note: "A prepare Job's log is what explains why a disk was skipped.",
	// Read in rook/rook at d0c3b9ce6: runPrepareJob.
}, {
	Kind: "MySQLBackup.mysql.oracle.com",
	// Read in mysql/mysql-operator at aec777a: on_mysqlbackup_create.
}, {
	Kind: "JobSink.sinks.knative.dev",
	Risk: "If an event is sent again after its Job has been deleted, it runs again.",
	// Read in knative/eventing at 8cf4c4b67: ServeHTTP.
}, {
	Kind: "HealthCheck.kuberhealthy.github.io",
	// Read in kuberhealthy/kuberhealthy at e73a82d797: scheduleChecks.
}}

// These owners only track a pod that another owner controls.
var bookkeeping = []Owner{{
	Kind: "PodGroup.scheduling.k8s.io",
	// Read in kubernetes/kubernetes at 07a2404005: manageJob.
}}
