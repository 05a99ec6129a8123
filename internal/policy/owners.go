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

// Any owner except a built-in one may read its finished dependents, or run them again. So may a deploy tool, or a
// controller that manages the object without owning it.
func needed(d *Decision) (found []Rationale) {
	for i, o := range d.Owners {
		if d.isNeededBy(o) {
			found = append(found, Rationale{Reason: Owned, Owner: &d.Owners[i], Relative: d.linkedOwner(o.UID)})
		}
	}
	found = append(found, when(d.Metadata.ManagedBy != "", Rationale{Reason: Owned, Text: d.Metadata.ManagedBy})...)
	until := d.ownStart().Add(catalog.AirflowWaitsAtMost)
	if d.Metadata.AirflowAwaits && until.After(d.plan.Now) {
		found = append(found, Rationale{Reason: Owned, ExpiresAt: until})
	}
	for _, tool := range d.Metadata.DeployTools {
		if !d.allowsTool(tool) {
			found = append(found, Rationale{Reason: Deployed, Text: tool})
		}
	}
	return found
}

// allowsTool reports whether deployTools lets the object be deleted, although that tool has applied it.
func (d *Decision) allowsTool(tool string) bool {
	allowed := d.Retention.Lists[DeployTools]
	isAllowedHook := slices.Contains(allowed, catalog.Hooks) && slices.Contains(d.Metadata.HookOf, tool)
	return isAllowedHook || slices.Contains(allowed, tool)
}

func (d *Decision) isNeededBy(o facts.Owner) bool {
	switch {
	case d.Retention.Allows(o.Kind), d.isBookkeepingOwner(o):
		return false
	case o.Kind == facts.CronJobOwner: // For a Job, see cronJobHistory.
		return d.Kind == facts.Pod && o.Controller
	}
	return !d.Retention.Awaits(o.Kind) || d.StatusOf(o).State != facts.OwnerFinished
}

// A CronJob keeps the finished Jobs that it controls, up to its history limits.
func cronJobHistory(d *Decision) []Rationale {
	isInHistory := d.Kind == facts.Job && d.IsFinished() && d.CronJob() != nil
	return when(isInHistory && !d.Retention.Allows(facts.CronJobOwner), Rationale{Reason: Owned, Owner: d.CronJob()})
}

// isBookkeepingOwner reports whether an owner only records membership, as a PodGroup does. Such an owner does not
// protect an object that another owner controls.
func (d *Decision) isBookkeepingOwner(o facts.Owner) bool {
	return !o.Controller && catalog.Find(o.Kind).Class == catalog.Bookkeeping && d.MainOwner().Controller
}

// StatusOf returns the result of reading one of the object's owners.
func (d *Decision) StatusOf(o facts.Owner) facts.OwnerStatus {
	return d.plan.OwnerStatuses[facts.OwnerRef{Namespace: d.Namespace, Owner: o}]
}

// AwaitedOwners lists the object's owners that are in finishedOwners. They have to be read, to see whether they have
// finished.
func (d *Decision) AwaitedOwners() (owners []facts.OwnerRef) {
	if d.Outcome == facts.NotFinished {
		return nil
	}
	for _, o := range d.Owners {
		isAwaited := d.Retention.Awaits(o.Kind) && !d.isBookkeepingOwner(o)
		if isAwaited && leftOutBySettings(d) == nil {
			owners = append(owners, facts.OwnerRef{Namespace: d.Namespace, Owner: o})
		}
	}
	return owners
}
