package catalog

// These create a missing pod or Job again, whatever their status says. Each note says what to do instead.
var runAgain = []Owner{{
	Kind:     "StatefulSet.apps",
	Note:     "It replaces a finished pod by itself.",
	Evidence: Evidence{"kubernetes/kubernetes", "0004b149a5", "processReplica"},
}, {
	Kind:     "DaemonSet.apps",
	Note:     "It replaces a finished pod by itself.",
	Evidence: Evidence{"kubernetes/kubernetes", "0033f65808", "podsShouldBeOnNode"},
}, {
	Kind:     "Node",
	Note:     "The pod only mirrors a static pod: remove the manifest from the node instead.",
	Evidence: Evidence{"kubernetes/kubernetes", "000d95431f", "Kubelet.SyncPod"},
}, {
	Kind:     "StrimziPodSet.core.strimzi.io",
	Note:     "It replaces a finished pod by itself.",
	Evidence: Evidence{"strimzi/strimzi-kafka-operator", "8541da1e33", "maybeCreateOrPatchPod"},
}, {
	Kind:     "RayCluster.ray.io",
	Note:     "It replaces a finished pod by itself.",
	Evidence: Evidence{"ray-project/kuberay", "feeaf72fa", "reconcilePods"},
}, {
	Kind:     "EphemeralRunner.actions.github.com",
	Note:     "The controller reads a finished pod and then removes it. If pods pile up, look at its log.",
	Evidence: Evidence{"actions/actions-runner-controller", "2ee6b3b8", "EphemeralRunnerReconciler.Reconcile"},
}, {
	Kind:     "Runner.actions.summerwind.dev",
	Note:     "Delete the Runner instead.",
	Evidence: Evidence{"actions/actions-runner-controller", "2ee6b3b8", "processRunnerCreation"},
}, {
	Kind:     "AdvancedCronJob.apps.kruise.io",
	Note:     "Without its newest Job it repeats that run. Lower its history limits instead.",
	Evidence: Evidence{"openkruise/kruise", "07169cfac", "reconcileJob"},
}, {
	Kind:     "HelmChart.helm.cattle.io",
	Note:     "Deleting the Job installs or upgrades the chart again. Leave it: there is only one for each chart.",
	Evidence: Evidence{"k3s-io/helm-controller", "21a911f", "OnChange"},
}, {
	Kind:     "Plan.upgrade.cattle.io",
	Note:     "Deleting a Job early can upgrade the node again. These Jobs expire by themselves.",
	Evidence: Evidence{"rancher/system-upgrade-controller", "d357e23", "SelectConcurrentNodes"},
}, {
	Kind: "Backup.k8s.mariadb.com",
	Note: "Deleting the Job runs the backup again, even once that is complete. It goes when you delete the " +
		"Backup.",
	Evidence: Evidence{"mariadb-operator/mariadb-operator", "8970edf8", "reconcileJob"},
}, {
	Kind:     "PhysicalBackup.k8s.mariadb.com",
	Note:     "With no schedule, deleting the Job runs the backup again. With one, lower its history limits.",
	Evidence: Evidence{"mariadb-operator/mariadb-operator", "8970edf8", "reconcileTemplate"},
}, {
	Kind: "Restore.k8s.mariadb.com",
	Note: "Deleting the Job restores over the live data again, even once that is complete. Delete the Restore " +
		"instead.",
	Evidence: Evidence{"mariadb-operator/mariadb-operator", "8970edf8", "reconcileJob"},
}, {
	Kind:     "SqlJob.k8s.mariadb.com",
	Note:     "Deleting the Job runs the SQL again, even once that is complete. Delete the SqlJob instead.",
	Evidence: Evidence{"mariadb-operator/mariadb-operator", "8970edf8", "reconcileJob"},
}, {
	Kind: "Cluster.postgresql.cnpg.io",
	Note: "CloudNativePG removes its finished pods and Jobs by itself.",
	FailedNote: "A failed Job may hold up the Cluster, and its log says why. Deleting it runs the bootstrap or " +
		"upgrade again or, in older versions, leaves the Cluster waiting.",
	Evidence: Evidence{"cloudnative-pg/cloudnative-pg", "a95a534db", "ensureInstanceBootstrapJob"},
}, {
	Kind:       "PostgresCluster.postgres-operator.crunchydata.com",
	Note:       "For backup Jobs, set ttlSecondsAfterFinished in the PostgresCluster's spec instead.",
	FailedNote: "Deleting a failed restore Job runs the restore again.",
	Evidence:   Evidence{"CrunchyData/postgres-operator", "0fbac3062", "reconcileDataSource"},
}, {
	Kind:     "ReplicationSource.volsync.backube",
	Alike:    "ReplicationDestination",
	Note:     "VolSync removes its Jobs by itself, and deleting one repeats the sync.",
	Evidence: Evidence{"backube/volsync", "5ca54dab", "ensureJob"},
}, {
	Kind: "PersistentVolumeClaim",
	Note: "If it is an importer of KubeVirt's CDI, that removes it by itself, unless the claim asks to retain " +
		"it.",
	Evidence: Evidence{"kubevirt/containerized-data-importer", "c07cdb6fb", "reconcilePvc"},
}, {
	Kind:       "ConfigMap",
	Note:       "OLM makes another while it still needs the bundle, and OpenShift while it installs that revision.",
	FailedNote: "A failed one may hold up the operator's install, and deleting it retries the install.",
	Evidence:   Evidence{"operator-framework/operator-lifecycle-manager", "992bb0977", "ensureJob"},
}, {
	Kind: "Service",
	Note: "If the Service is a vcluster's, deleting the pod deletes the one that it stands for, whose real " +
		"owner we can't see. Clean from inside the virtual cluster.",
	Evidence: Evidence{"loft-sh/vcluster", "487667546", "SyncToHost"},
}, {
	Kind:     "AppliedManifestWork.work.open-cluster-management.io",
	Note:     "Remove it from its ManifestWork on the hub instead.",
	Evidence: Evidence{"open-cluster-management-io/ocm", "00f84c32b", "manageOwnerRef"},
}, {
	Kind:     "AppliedWork.placement.kubernetes-fleet.io",
	Note:     "Remove it from its placement on the hub instead.",
	Evidence: Evidence{"kubefleet-dev/kubefleet", "e160c1cd", "setOwnerRef"},
}, {
	Kind:     "Promise.platform.kratix.io",
	Note:     "Without its newest Job, Kratix runs the pipeline again. Lower its numberOfJobsToKeep instead.",
	Evidence: Evidence{"syntasso/kratix", "ae170e22e9", "determineWorkflowState"},
}}
