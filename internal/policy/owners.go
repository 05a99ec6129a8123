package policy

import (
	"fmt"
	"slices"
	"strings"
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
	disposable:        {CronJobOwner, "ScaledJob.keda.sh", "EphemeralRunner.actions.github.com", "Challenge.acme.cert-manager.io"},
	neededUntilTheEnd: {"Workflow.argoproj.io", "TaskRun.tekton.dev", "SparkApplication.sparkoperator.k8s.io"},
	leftAlone:         {"StatefulSet.apps", "DaemonSet.apps", "Node", "HelmChart.helm.cattle.io"},
}

func (k OwnerKind) fit() fit {
	if strings.HasSuffix(string(k), "Job.kubeflow.org") { // PyTorchJob, TFJob, MPIJob and their kin
		return neededUntilTheEnd
	}
	return fit(max(slices.IndexFunc(knownOwners[:], func(kinds OwnerKinds) bool { return kinds.has(k) }), 0))
}

// ownerWords says why an owner keeps its child, and whether it is wise to change that.
func ownerWords(o Owner) string {
	return fmt.Sprintf([...]string{
		unknown:           "Its owner, %s, may still need it: we know nothing of that kind. If it doesn't, add %s to owners",
		disposable:        "Its owner, %s, has no more use for it. To let it go, add %s to owners",
		neededUntilTheEnd: "Its owner, %s, would run it again if it went too soon, so don't add %s to owners. It goes when that owner is deleted",
		leftAlone:         "Its owner, %s, replaces it or runs it again by itself, so don't add %s to owners",
	}[o.Kind.fit()], o, o.Kind)
}
