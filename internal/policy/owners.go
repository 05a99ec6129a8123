package policy

import (
	"slices"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

// BuiltInOwners never protect their dependents: Kubernetes replaces a finished pod of these kinds, and never reads it
// again.
var BuiltInOwners = []catalog.Kind{"ReplicaSet.apps", "ReplicationController", facts.JobOwner}

// Allows reports whether the dependents of an owner of that kind may be deleted at any time. For a kind that is in both
// lists, finishedOwners wins, because it is safer.
func (r Retention) Allows(kind catalog.Kind) bool {
	return slices.Contains(BuiltInOwners, kind) || (r.Names(Owners, kind) && !r.inFinishedOwners(kind))
}

// Awaits reports whether an owner of that kind protects its dependents only until it has finished. If the catalog says
// that the owner runs them again even after that, it protects them permanently.
func (r Retention) Awaits(kind catalog.Kind) bool {
	return r.inFinishedOwners(kind) && catalog.Find(kind).Class != catalog.RunsAgain
}

func (r Retention) inFinishedOwners(kind catalog.Kind) bool {
	return r.Names(FinishedOwners, kind) && !slices.Contains(BuiltInOwners, kind) && kind != facts.CronJobOwner
}

// Any owner except a built-in one may read its finished dependents, or run them again. So may a manager or a deploy
// tool.
func needed(v *Decision) (found []Rationale) {
	for i, o := range v.Owners {
		if v.isNeededBy(o) {
			found = append(found, Rationale{Reason: Owned, Owner: &v.Owners[i], Relative: v.linkedOwner(o.UID)})
		}
	}
	found = append(found, when(v.Metadata.ManagedBy != "", Rationale{Reason: Owned, Text: v.Metadata.ManagedBy})...)
	if until := v.ownStart().Add(catalog.AirflowWaitsAtMost); v.Metadata.AirflowAwaits && until.After(v.plan.Now) {
		found = append(found, Rationale{Reason: Owned, ExpiresAt: until})
	}
	for _, tool := range v.Metadata.DeployTools {
		if !v.allowsTool(tool) {
			found = append(found, Rationale{Reason: Deployed, Text: tool})
		}
	}
	return found
}

// allowsTool reports whether deployTools lets the object be deleted, although that tool has applied it.
func (v *Decision) allowsTool(tool string) bool {
	allowed := v.Retention.Lists[DeployTools]
	isAllowedHook := slices.Contains(allowed, catalog.Hooks) && slices.Contains(v.Metadata.HookOf, tool)
	return isAllowedHook || slices.Contains(allowed, tool)
}

func (v *Decision) isNeededBy(o facts.Owner) bool {
	switch {
	case v.Retention.Allows(o.Kind), v.isBookkeepingOwner(o):
		return false
	case o.Kind == facts.CronJobOwner: // for a Job, see cronJobHistory
		return v.Kind == facts.Pod && o.Controller
	}
	return !v.Retention.Awaits(o.Kind) || v.StatusOf(o).State != facts.OwnerFinished
}

// A CronJob keeps the finished Jobs that it controls, up to its history limits.
func cronJobHistory(v *Decision) []Rationale {
	kept := v.Kind == facts.Job && v.IsFinished() && v.CronJob() != nil && !v.Retention.Allows(facts.CronJobOwner)
	return when(kept, Rationale{Reason: Owned, Owner: v.CronJob()})
}

// isBookkeepingOwner reports whether an owner has no say, because another controls the object.
func (v *Decision) isBookkeepingOwner(o facts.Owner) bool {
	return !o.Controller && catalog.Find(o.Kind).Class == catalog.Bookkeeping && v.MainOwner().Controller
}

// StatusOf is what the read of one of the object's owners has found.
func (v *Decision) StatusOf(o facts.Owner) facts.OwnerStatus {
	return v.plan.OwnerStatuses[facts.OwnerRef{Namespace: v.Namespace, Owner: o}]
}

// AwaitedOwners lists the owners whose end bears on the object. Those have to be read.
func (v *Decision) AwaitedOwners() (owners []facts.OwnerRef) {
	for _, o := range v.Owners {
		if v.Outcome != facts.NotFinished && v.Retention.Awaits(o.Kind) && !v.isBookkeepingOwner(o) && leftOut(v) == nil {
			owners = append(owners, facts.OwnerRef{Namespace: v.Namespace, Owner: o})
		}
	}
	return owners
}
