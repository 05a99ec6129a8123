package policy

import (
	"slices"
)

// fit is what is known of the finished children of a kind of owner. It decides nothing, and only gives advice.
type fit uint8

const (
	unknown fit = iota
	// disposable children pile up, and can be deleted.
	disposable
	// neededUntilTheEnd children are run again if they go before their owner has finished.
	neededUntilTheEnd
	// leftAlone children are replaced or run again by their owner.
	leftAlone
)

// knownOwners has the kinds by fit.
var knownOwners = [...]OwnerKinds{
	disposable: {CronJobOwner, "ScaledJob.keda.sh", "EphemeralRunner.actions.github.com", "Challenge.acme.cert-manager.io"},
	neededUntilTheEnd: {
		"Workflow.argoproj.io", "TaskRun.tekton.dev", "SparkApplication.sparkoperator.k8s.io",
		"PyTorchJob.kubeflow.org", "TFJob.kubeflow.org", "MPIJob.kubeflow.org", "XGBoostJob.kubeflow.org", "PaddleJob.kubeflow.org", "JAXJob.kubeflow.org", "MXJob.kubeflow.org",
	},
	leftAlone: {"StatefulSet.apps", "DaemonSet.apps", "Node", "HelmChart.helm.cattle.io"},
}

func (k OwnerKind) fit() fit {
	return fit(max(slices.IndexFunc(knownOwners[:], func(kinds OwnerKinds) bool { return kinds.has(k) }), 0))
}
