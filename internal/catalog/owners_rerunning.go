package catalog

// These owners create a missing pod or Job again, regardless of their status. Each note says what to do instead.
var runAgain = []Owner{{
	Kind: "StatefulSet.apps",
	Note: "The controller replaces a finished pod automatically.",
	// Read in kubernetes/kubernetes at 0004b149a5: processReplica.
}, {
	Kind: "DaemonSet.apps",
	Note: "The controller replaces a finished pod automatically.",
	// Read in kubernetes/kubernetes at 0033f65808: podsShouldBeOnNode.
}, {
	Kind: "Node",
	Note: "The pod only mirrors a static pod: remove the manifest from the node instead.",
	// Read in kubernetes/kubernetes at 000d95431f: Kubelet.SyncPod.
}, {
	Kind: "StrimziPodSet.core.strimzi.io",
	Note: "The controller replaces a finished pod automatically.",
	// Read in strimzi/strimzi-kafka-operator at 8541da1e33: maybeCreateOrPatchPod.
}, {
	Kind: "RayCluster.ray.io",
	Note: "The controller replaces a finished pod automatically.",
	// Read in ray-project/kuberay at feeaf72fa: reconcilePods.
}, {
	Kind: "EphemeralRunner.actions.github.com",
	Note: "The controller reads a finished pod and then removes it. If pods pile up, look at its log.",
	// Read in actions/actions-runner-controller at 2ee6b3b8: EphemeralRunnerReconciler.Reconcile.
}, {
	Kind: "Runner.actions.summerwind.dev",
	Note: "Delete the Runner instead.",
	// Read in actions/actions-runner-controller at 2ee6b3b8: processRunnerCreation.
}, {
	Kind: "AdvancedCronJob.apps.kruise.io",
	Note: "Without its newest Job it repeats that run. Lower its history limits instead.",
	// Read in openkruise/kruise at 07169cfac: reconcileJob.
}, {
	Kind: "HelmChart.helm.cattle.io",
	Note: "Deleting the Job installs or upgrades the chart again. Leave it: there is only one for each chart.",
	// Read in k3s-io/helm-controller at 21a911f: OnChange.
}, {
	Kind: "Plan.upgrade.cattle.io",
	Note: "Deleting a Job early can upgrade the node again. These Jobs expire by themselves.",
	// Read in rancher/system-upgrade-controller at d357e23: SelectConcurrentNodes.
}, {
	Kind: "Backup.k8s.mariadb.com",
	Note: "Deleting the Job runs the backup again, even once that is complete. It is deleted when you delete the " +
		"Backup.",
	// Read in mariadb-operator/mariadb-operator at 8970edf8: reconcileJob.
}, {
	Kind: "PhysicalBackup.k8s.mariadb.com",
	Note: "With no schedule, deleting the Job runs the backup again. With one, lower its history limits.",
	// Read in mariadb-operator/mariadb-operator at 8970edf8: reconcileTemplate.
}, {
	Kind: "Restore.k8s.mariadb.com",
	Note: "Deleting the Job restores over the live data again, even once that is complete. Delete the Restore " +
		"instead.",
	// Read in mariadb-operator/mariadb-operator at 8970edf8: reconcileJob.
}, {
	Kind: "SqlJob.k8s.mariadb.com",
	Note: "Deleting the Job runs the SQL again, even once that is complete. Delete the SqlJob instead.",
	// Read in mariadb-operator/mariadb-operator at 8970edf8: reconcileJob.
}, {
	Kind: "Cluster.postgresql.cnpg.io",
	Note: "CloudNativePG removes its finished pods and Jobs by itself.",
	FailedNote: "A failed Job may block the Cluster, and its log says why. Deleting it runs the bootstrap or " +
		"upgrade again or, in older versions, leaves the Cluster waiting.",
	// Read in cloudnative-pg/cloudnative-pg at a95a534db: ensureInstanceBootstrapJob.
}, {
	Kind:       "PostgresCluster.postgres-operator.crunchydata.com",
	Note:       "For backup Jobs, set ttlSecondsAfterFinished in the PostgresCluster's spec instead.",
	FailedNote: "Deleting a failed restore Job runs the restore again.",
	// Read in CrunchyData/postgres-operator at 0fbac3062: reconcileDataSource.
}, {
	Kind:       "ReplicationSource.volsync.backube",
	OtherKinds: "ReplicationDestination",
	Note:       "VolSync removes its Jobs by itself, and deleting one repeats the sync.",
	// Read in backube/volsync at 5ca54dab: ensureJob.
}, {
	Kind: "PersistentVolumeClaim",
	Note: "If it is an importer pod of KubeVirt's CDI, CDI removes it, unless the PVC asks to retain it.",
	// Read in kubevirt/containerized-data-importer at c07cdb6fb: reconcilePvc.
}, {
	Kind:       "ConfigMap",
	Note:       "OLM makes another while it still needs the bundle, and OpenShift while it installs that revision.",
	FailedNote: "A failed one may block the operator's install, and deleting it retries the install.",
	// Read in operator-framework/operator-lifecycle-manager at 992bb0977: ensureJob.
}, {
	Kind: "Service",
	Note: "If the Service is a vcluster's, deleting the pod also deletes its virtual pod, whose real " +
		"owner we can't see. Clean from inside the virtual cluster.",
	// Read in loft-sh/vcluster at 487667546: SyncToHost.
}, {
	Kind: "AppliedManifestWork.work.open-cluster-management.io",
	Note: "Remove it from its ManifestWork on the hub instead.",
	// Read in open-cluster-management-io/ocm at 00f84c32b: manageOwnerRef.
}, {
	Kind: "AppliedWork.placement.kubernetes-fleet.io",
	Note: "Remove it from its placement on the hub instead.",
	// Read in kubefleet-dev/kubefleet at e160c1cd: setOwnerRef.
}, {
	Kind: "Promise.platform.kratix.io",
	Note: "Without its newest Job, Kratix runs the pipeline again. Lower its numberOfJobsToKeep instead.",
	// Read in syntasso/kratix at ae170e22e9: determineWorkflowState.
}}
