package catalog

// A training job that fails with a non-retryable exit code never gets a completionTime, so the conditions are used. No
// condition changes after Failed.
var trainingFinished = &FinishedStatus{Conditions: anyTrue("Succeeded", "Failed")}

// Until they have finished, these owners read their finished pods or Jobs, or create a missing one again.
// internal/dev/fixture has a running and a finished sample of each.
var untilFinished = []Owner{{
	Kind: "Workflow.argoproj.io",
	Finished: &FinishedStatus{
		State: "phase",
		Final: values("Succeeded", "Failed", "Error"),
		Time:  "finishedAt",
	},
	Note: "A running workflow fails if one of its pods is deleted too early. So the kind belongs in finishedOwners.",
	// Read in argoproj/argo-workflows at f016ad89eb: podReconciliation.
}, {
	Kind: "AnalysisRun.argoproj.io",
	Finished: &FinishedStatus{
		State: "phase",
		Final: values("Successful", "Failed", "Error", "Inconclusive"),
	},
	// Read in argoproj/argo-rollouts at 9f8d111d8: reconcileAnalysisRun.
}, {
	Kind: "TaskRun.tekton.dev",
	Finished: &FinishedStatus{
		Conditions: []Condition{{"Succeeded", "True"}, {"Succeeded", "False"}},
		Time:       "completionTime",
	},
	Note: "Tekton then reports an InternalError warning on the TaskRun, but its result does not change.",
	// Read in tektoncd/pipeline at 3ee1745ae: ReconcileKind.
}, {
	Kind:     "FlyteWorkflow.flyte.lyft.com",
	Finished: &FinishedStatus{State: "phase", Final: values("3", "5", "6"), Time: "stoppedAt"},
	// Read in flyteorg/flyte at v1.16.8: IsTerminated.
}, {
	Kind:     "AnsibleJob.tower.ansible.com",
	Finished: &FinishedStatus{State: "isFinished", Final: values("true")},
	// Read in ansible/awx-resource-operator at 270c217: roles/job/tasks/main.yml.
}, {
	Kind:     "TestRun.k6.io",
	Finished: &FinishedStatus{State: "stage", Final: values("finished", "error")},
	// Read in grafana/k6-operator at e2c9571: FinishJobs.
}, {
	Kind: "Build.build.openshift.io",
	Finished: &FinishedStatus{
		State: "phase",
		Final: values("Complete", "Failed", "Error", "Cancelled"),
		Time:  "completionTimestamp",
	},
	Note: "The build's log is deleted with the pod.",
	// Read in openshift/openshift-controller-manager at 26d20feae: handleActiveBuild.
}, {
	Kind:     "Build.kpack.io",
	Finished: &FinishedStatus{Conditions: []Condition{{"Succeeded", "True"}, {"Succeeded", "False"}}},
	Note:     "The build's log is deleted with the pod.",
	// Read in buildpacks-community/kpack at bfa95d79: reconcileBuildPod.
}, {
	Kind: "SparkApplication.sparkoperator.k8s.io",
	Finished: &FinishedStatus{
		State: "applicationState.state",
		Final: values("COMPLETED", "FAILED"),
		Time:  "terminationTime",
	},
	// Read in kubeflow/spark-operator at 38082f33: updateDriverState.
}, {
	Kind:       "PyTorchJob.kubeflow.org",
	OtherKinds: "TFJob XGBoostJob PaddleJob JAXJob",
	Finished:   trainingFinished,
	// Read in kubeflow/training-operator at 078ec30ff: ReconcileJobs.
}, {
	Kind:     "MXJob.kubeflow.org",
	Finished: trainingFinished,
	// Read in kubeflow/training-operator at v1.8.1: ReconcileJobs.
}, {
	// An evicted worker sets Failed to true while the launcher still runs, so only completionTime shows
	// that it finished.
	Kind:     "MPIJob.kubeflow.org",
	Finished: &FinishedStatus{Time: "completionTime"},
	// Read in kubeflow/mpi-operator at caa3c47: syncHandler.
}, {
	Kind: "Trial.kubeflow.org",
	Finished: &FinishedStatus{
		Conditions: anyTrue("Succeeded", "Failed", "MetricsUnavailable"),
		Time:       "completionTime",
	},
	Risk: "Katib keeps a finished Job only if the Experiment asks it to, so that overrides the Experiment.",
	// Read in kubeflow/katib at 33c8ff4e5: reconcileJob.
}, {
	Kind: "Job.batch.volcano.sh",
	Finished: &FinishedStatus{
		State: "state.phase",
		Final: values("Completed", "Failed", "Terminated"),
		Time:  "state.lastTransitionTime",
	},
	// Read in volcano-sh/volcano at ed72c7c81: syncJob.
}, {
	Kind:     "JobSet.jobset.x-k8s.io",
	Finished: &FinishedStatus{Conditions: anyTrue("Completed", "Failed")},
	Note:     "Once its Jobs are gone, the counts in a finished JobSet's status fall to 0.",
	// Read in kubernetes-sigs/jobset at 08dfbdfd: shouldCreateJob.
}, {
	Kind: "RayJob.ray.io",
	Finished: &FinishedStatus{
		State: "jobDeploymentStatus",
		Final: values("Complete", "Failed"),
		Time:  "endTime",
	},
	// Read in ray-project/kuberay at feeaf72fa: checkSubmitterAndUpdateStatusIfNeeded.
}, {
	Kind:     "AppWrapper.workload.codeflare.dev",
	Finished: &FinishedStatus{State: "phase", Final: values("Succeeded", "Failed")},
	// Read in project-codeflare/appwrapper at b47a99e: resetOrFail.
}, {
	Kind:     "BroadcastJob.apps.kruise.io",
	Finished: &FinishedStatus{Conditions: anyTrue("Complete", "Failed"), Time: "completionTime"},
	// Read in openkruise/kruise at 07169cfac: IsJobFinished.
}, {
	Kind:       "DataUpload.velero.io",
	OtherKinds: "DataDownload PodVolumeBackup PodVolumeRestore",
	Finished: &FinishedStatus{
		State: "phase",
		Final: values("Completed", "Failed", "Canceled"),
		Time:  "completionTimestamp",
	},
	// Read in vmware-tanzu/velero at d30d389b5: isDataUploadInFinalState, and its like for each kind.
}, {
	Kind:       "Backup.k8up.io",
	Finished:   &FinishedStatus{Conditions: anyTrue("Completed")},
	FailedNote: "If it is deleted and a Job that succeeded is kept, the Backup is marked as succeeded.",
	// Read in k8up-io/k8up at 80a2ae8c: ReconcileJobStatus.
}, {
	Kind:       "Restore.k8up.io",
	OtherKinds: "Prune Check Archive",
	Finished:   &FinishedStatus{Conditions: anyTrue("Completed")},
	// Read in k8up-io/k8up at 80a2ae8c: Provision.
}, {
	Kind:     "BackupSession.stash.appscode.com",
	Finished: &FinishedStatus{State: "phase", Final: values("Succeeded", "Failed", "Skipped")},
	// Read in stashed/stash at 844e1bc87: isAlreadyInFinalPhase.
}, {
	Kind:     "SystemRestore.longhorn.io",
	Finished: &FinishedStatus{State: "state", Final: values("Completed", "Error")},
	// Read in longhorn/longhorn-manager at 5ddaa369f: CreateSystemRestoreJob.
}, {
	Kind:     "PerconaXtraDBClusterBackup.pxc.percona.com",
	Finished: &FinishedStatus{State: "state", Final: values("Succeeded", "Failed")},
	// Read in percona/percona-xtradb-cluster-operator at b3b0b10a7: createBackupJob.
}, {
	Kind:     "PerconaXtraDBClusterRestore.pxc.percona.com",
	Finished: &FinishedStatus{State: "state", Final: values("Succeeded", "Failed")},
	// Read in percona/percona-xtradb-cluster-operator at b3b0b10a7: reconcileStateRestore.
}, {
	Kind:       "Backup.dataprotection.kubeblocks.io",
	Finished:   &FinishedStatus{State: "phase", Final: values("Completed"), Time: "completionTimestamp"},
	FailedNote: "It has finished only if it has succeeded, since a continuous backup continues after a failure.",
	// Read in apecloud/kubeblocks at 13138f4639: handleRunningPhase.
}, {
	Kind:       "PGUpgrade.postgres-operator.crunchydata.com",
	Finished:   &FinishedStatus{Conditions: anyTrue("Succeeded")},
	FailedNote: "It finishes only by succeeding: deleting the failed Job runs the upgrade again.",
	// Read in CrunchyData/postgres-operator at 0fbac3062: PGUpgradeReconciler.Reconcile.
}, {
	Kind:       "MySQLCluster.moco.cybozu.com",
	Finished:   &FinishedStatus{Time: "restoredTime"},
	FailedNote: "It finishes only by succeeding: deleting the failed Job runs the restore again.",
	// Read in cybozu-go/moco at cdfed8a9: reconcileV1RestoreJob.
}, {
	Kind:     "PerconaServerMySQLBackup.ps.percona.com",
	Finished: &FinishedStatus{State: "state", Final: values("Succeeded", "Failed", "Error")},
	// Read in percona/percona-server-mysql-operator at 9adfefaaca: createBackupJob.
}, {
	// The state Error is not final, because the operator retries.
	Kind:     "PerconaServerMySQLRestore.ps.percona.com",
	Finished: &FinishedStatus{State: "state", Final: values("Succeeded", "Failed")},
	// Read in percona/percona-server-mysql-operator at 9adfefaaca: psrestore.Reconcile.
}, {
	Kind:     "ChaosEngine.litmuschaos.io",
	Finished: &FinishedStatus{State: "engineStatus", Final: values("completed", "stopped")},
	// Read in litmuschaos/chaos-operator at 1fb3089bd1: engineRunnerPod.
}, {
	// The operator treats a missing Job as one that has succeeded.
	Kind:     "Scan.execution.securecodebox.io",
	Finished: &FinishedStatus{State: "state", Final: values("Done", "Errored")},
	// Read in secureCodeBox/secureCodeBox at 456d732934: checkIfAllJobsCompleted.
}}
