package catalog

// These have no more use for a finished pod or Job.
var disposable = []Owner{{
	Kind:     "CronJob.batch",
	Evidence: Evidence{"kubernetes/kubernetes", "003e86297d", "syncCronJob"},
}, {
	Kind:     "ScaledJob.keda.sh",
	Evidence: Evidence{"kedacore/keda", "8b4f083ca", "getRunningJobCount"},
}, {
	Kind:     "Challenge.acme.cert-manager.io",
	Note:     "cert-manager starts a fresh solver pod if the challenge is still open.",
	Evidence: Evidence{"cert-manager/cert-manager", "2d0d7f7f7", "ensurePod"},
}, {
	Kind:     "CloneSet.apps.kruise.io",
	Note:     "A finished pod's volume claims go with it, unless the CloneSet reuses them.",
	Evidence: Evidence{"openkruise/kruise", "07169cfac", "cleanupPVCs"},
}, {
	Kind:     "VirtualMachineInstance.kubevirt.io",
	End:      &End{State: "phase", Final: values("Succeeded", "Failed")},
	Note:     "Each live migration leaves a finished launcher pod.",
	Evidence: Evidence{"kubevirt/kubevirt", "d923fdb815", "CurrentVMIPod"},
}, {
	Kind:     "CephCluster.ceph.rook.io",
	Note:     "A prepare Job's log is what explains why a disk was skipped.",
	Evidence: Evidence{"rook/rook", "d0c3b9ce6", "runPrepareJob"},
}, {
	Kind:     "MySQLBackup.mysql.oracle.com",
	Evidence: Evidence{"mysql/mysql-operator", "aec777a", "on_mysqlbackup_create"},
}, {
	Kind:     "JobSink.sinks.knative.dev",
	Note:     "An event that is sent again after its Job has gone runs again.",
	Evidence: Evidence{"knative/eventing", "8cf4c4b67", "ServeHTTP"},
}, {
	Kind:     "HealthCheck.kuberhealthy.github.io",
	Evidence: Evidence{"kuberhealthy/kuberhealthy", "e73a82d797", "scheduleChecks"},
}}

// These only keep books on a pod that another owner controls.
var noClaim = []Owner{{
	Kind:     "PodGroup.scheduling.k8s.io",
	Evidence: Evidence{"kubernetes/kubernetes", "07a2404005", "manageJob"},
}}
