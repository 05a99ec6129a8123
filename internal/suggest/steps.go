package suggest

import (
	"slices"
	"strings"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A Step changes one setting, in order to remove one protection.
type Step struct {
	Key policy.Key
	// Value is the new value or, for a list, the item to add.
	Value string
	// Overrules is true if the step overrules what someone has set, deletes unfinished work, or concerns a deploy tool
	// or an owner that is not in the catalog.
	Overrules bool
}

const (
	hour = facts.TTL(time.Hour)
	day  = 24 * hour
	// Week is the longest maxTTL that is suggested.
	Week = 7 * day
)

// stepsFor returns the steps that remove the object's protections. It returns none if no setting can remove them all.
func stepsFor(d *policy.Decision, plan *policy.Plan) (steps []Step) {
	if d.Superseded != nil && d.Superseded.Reason == policy.NeverDue {
		return []Step{{policy.JobsSupersededTTL, hour.String(), true}}
	}
	for _, blocker := range d.Blockers() {
		step := stepFor(d, blocker, plan)
		if step == nil && policy.LevelAbsolute.Protections().Has(blocker.Protection) && blocker.ExpiresAt.IsZero() {
			return nil
		}
		if step != nil && !slices.Contains(steps, *step) {
			step.Overrules = step.Overrules || d.IsOverridden(step.Key)
			steps = append(steps, *step)
		}
	}
	return steps
}

func stepFor(d *policy.Decision, blocker policy.Rationale, plan *policy.Plan) *Step {
	switch blocker.Protection {
	case policy.NotFinished:
		return pendingStep(d, plan)
	case policy.StaysWithJob, policy.StaysWithWaitingJob:
		waitsForSettings := blocker.Protection == policy.StaysWithWaitingJob && !d.DueAt().IsZero()
		if d.IsFinished() && !waitsForSettings {
			return &Step{policy.PodsStayWithJob, "false", true}
		}
	case policy.NoTTL:
		return ttlStep(d, blocker.Key, plan.Settings)
	case policy.WithinOwnTTL, policy.WithinInheritedTTL:
		return maxTTLStep(d, blocker, plan)
	case policy.JustFinished:
		return &Step{policy.OlderThan, "0", true}
	case policy.CronJobHistory:
		return &Step{policy.Owners, string(facts.CronJobOwner), true}
	case policy.Needed:
		if blocker.Reason == policy.Deployed {
			return toolStep(d, blocker.Text)
		}
		return ownerStep(d, blocker)
	default:
	}
	return nil
}

func pendingStep(d *policy.Decision, plan *policy.Plan) *Step {
	switch waiting := d.JobOrSelf(); {
	case plan.Request != nil || waiting.NeverStartedBy() == nil:
		return nil
	case waiting.Kind == facts.Job:
		return &Step{policy.JobsPendingTTL, hour.String(), true}
	}
	return &Step{policy.PodsPendingTTL, day.String(), true}
}

// ttlStep gives a Job the top-level TTL of its pods, so that the pods are kept about as long as they are now. It is
// never shorter than the default, because people who delete pods at once may still want to see how a Job finished.
func ttlStep(d *policy.Decision, key policy.Key, settings *policy.Settings) *Step {
	podKey := policy.TTLKeys[facts.Pod][d.Outcome]
	ttl := max(settings.TTL(podKey), config.Defaults().TTL(podKey))
	if d.Kind == facts.Pod || ttl == facts.Never {
		return &Step{key, Week.String(), true}
	}
	return &Step{key, ttl.String(), false}
}

// maxTTLStep chooses the longest of a few round values that would delete the object now.
func maxTTLStep(d *policy.Decision, blocker policy.Rationale, plan *policy.Plan) *Step {
	if plan.Request != nil { // The flag affects only the objects that this command selects.
		return &Step{policy.MaxTTL, "0", true}
	}
	age := facts.TTL(plan.Now.Sub(d.Start()))
	for _, limit := range []facts.TTL{Week, day, hour} {
		if limit < blocker.TTL && (limit <= age || limit == hour) {
			return &Step{policy.MaxTTL, limit.String(), true}
		}
	}
	return nil
}

// toolStep suggests nothing for a tool that would create the object again at once.
func toolStep(d *policy.Decision, tool string) *Step {
	switch {
	case slices.Contains(d.Metadata.HookOf, tool):
		return &Step{policy.DeployTools, catalog.Hooks, true}
	case catalog.FindTool(tool).OnDemand:
		return &Step{policy.DeployTools, tool, true}
	}
	return nil
}

func ownerStep(d *policy.Decision, blocker policy.Rationale) *Step {
	deletedWithOwner := blocker.Relative != nil && blocker.Relative.IsFinished()
	if blocker.Owner == nil || deletedWithOwner || d.Retention.Awaits(blocker.Owner.Kind) {
		return nil
	}
	kind, state := blocker.Owner.Kind, d.StatusOf(*blocker.Owner).State
	row := catalog.Find(kind)
	step := &Step{Key: policy.Owners, Value: string(kind), Overrules: row.Risk != ""}
	switch row.Class {
	case catalog.Disposable:
	case catalog.UntilFinished:
		step.Key = policy.FinishedOwners
	case catalog.Unknown:
		step.Overrules = true
		if state == facts.OwnerFinished {
			step.Key = policy.FinishedOwners
		} else if mayFinish(kind) && !state.WasRead() {
			return nil
		}
	default:
		return nil
	}
	// A tenant can write anything into an owner reference.
	if kinds, err := config.ParseKinds(step.Key, step.Value); err != nil || len(kinds) != 1 {
		return nil
	}
	return step
}

// mayFinish is false for Kubernetes' own kinds, such as ConfigMap and ClusterRole, which have no status that says
// "finished".
func mayFinish(kind catalog.Kind) bool {
	return kind.Group() != "" && !strings.HasSuffix(kind.Group(), ".k8s.io")
}
