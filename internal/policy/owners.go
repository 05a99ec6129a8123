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
func (r Rules) Allows(kind catalog.Kind) bool {
	return slices.Contains(BuiltInOwners, kind) || (r.Names(Owners, kind) && !r.inFinishedOwners(kind))
}

// Awaits reports whether an owner of that kind protects its dependents only until it has finished. If the catalog says
// that the owner runs them again even after that, it protects them permanently.
func (r Rules) Awaits(kind catalog.Kind) bool {
	return r.inFinishedOwners(kind) && catalog.Find(kind).Class != catalog.RunsAgain
}

func (r Rules) inFinishedOwners(kind catalog.Kind) bool {
	return r.Names(FinishedOwners, kind) && !slices.Contains(BuiltInOwners, kind) && kind != facts.CronJobOwner
}

// Any owner except a built-in one may read its finished dependents, or run them again. So may a manager or a deploy
// tool.
func needed(v *Verdict) (found []Ruling) {
	for i, o := range v.Owners {
		if v.isNeededBy(o) {
			found = append(found, Ruling{Reason: Owned, Owner: &v.Owners[i], Relative: v.parent(o.UID)})
		}
	}
	found = append(found, when(v.Marks.ManagedBy != "", Ruling{Reason: Owned, Text: v.Marks.ManagedBy})...)
	if until := v.Finished.Add(catalog.AirflowWaitsAtMost); v.Marks.AirflowAwaits && until.After(v.plan.Now) {
		found = append(found, Ruling{Reason: Owned, Due: until})
	}
	for _, tool := range v.Marks.DeployTools {
		if !v.allowsTool(tool) {
			found = append(found, Ruling{Reason: Deployed, Text: tool})
		}
	}
	return found
}

// allowsTool reports whether deployTools lets the object be deleted, although that tool has applied it.
func (v *Verdict) allowsTool(tool string) bool {
	allowed := v.Rules.Lists[DeployTools]
	isAllowedHook := slices.Contains(allowed, catalog.Hooks) && slices.Contains(v.Marks.HookOf, tool)
	return isAllowedHook || slices.Contains(allowed, tool)
}

func (v *Verdict) isNeededBy(o facts.Owner) bool {
	switch {
	case v.Rules.Allows(o.Kind), v.onlyKeepsBooks(o):
		return false
	case o.Kind == facts.CronJobOwner: // for a Job, see cronJobHistory
		return v.Kind == facts.Pod && o.Controller
	}
	return !v.Rules.Awaits(o.Kind) || v.EndOf(o).State != facts.OwnerEnded
}

// A CronJob keeps the finished Jobs that it controls, up to its history limits.
func cronJobHistory(v *Verdict) []Ruling {
	kept := v.Kind == facts.Job && v.Ended() && v.CronJob() != nil && !v.Rules.Allows(facts.CronJobOwner)
	return when(kept, Ruling{Reason: Owned, Owner: v.CronJob()})
}

// onlyKeepsBooks reports whether an owner has no say, because another controls the object.
func (v *Verdict) onlyKeepsBooks(o facts.Owner) bool {
	return !o.Controller && catalog.Find(o.Kind).Class == catalog.Bookkeeping && v.MainOwner().Controller
}

// EndOf is what the read of one of the object's owners has found.
func (v *Verdict) EndOf(o facts.Owner) facts.OwnerEnd {
	return v.plan.OwnerEnds[facts.OwnerRef{Namespace: v.Namespace, Owner: o}]
}

// AwaitedOwners lists the owners whose end bears on the object. Those have to be read.
func (v *Verdict) AwaitedOwners() (owners []facts.OwnerRef) {
	for _, o := range v.Owners {
		if v.Outcome != facts.NotFinished && v.Rules.Awaits(o.Kind) && !v.onlyKeepsBooks(o) && leftOut(v) == nil {
			owners = append(owners, facts.OwnerRef{Namespace: v.Namespace, Owner: o})
		}
	}
	return owners
}
