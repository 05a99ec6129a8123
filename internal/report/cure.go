package report

import (
	"cmp"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Cure returns the change of one setting that would lift a hold. It is empty where none would.
// explain names it, and overview tries it out.
func Cure(v *policy.Verdict, stop policy.Ruling) config.Entry {
	switch stop.Protection {
	case policy.NotFinished:
		kind := cmp.Or(v.Job, v).Kind // a Job's pod goes only with its Job
		return config.Entry{policy.TTLKeys[kind][facts.Pending]: [...]string{facts.Job: "1h", facts.Pod: "1d"}[kind]}
	case policy.NoTTL:
		// A Job's pods then last about as long as they do now.
		ttl := v.Rules.TTL(policy.TTLKeys[facts.Pod][v.Outcome])
		if ttl == facts.Never {
			return config.Entry{stop.Key: "7d"}
		}
		return config.Entry{stop.Key: ttl.String()}
	case policy.OwnTTLRuns, policy.InheritedAnnotationRuns:
		return config.Entry{policy.MaxTTL: "0"}
	case policy.Needed, policy.CronJobHistory:
		if stop.Reason == policy.Deployed {
			return adding(v, policy.DeployTools, stop.Text)
		}
		return ownerCure(v, stop.Owner)
	default:
		return nil
	}
}

func ownerCure(v *policy.Verdict, owner *facts.Owner) config.Entry {
	if owner == nil || v.Rules.Awaits(owner.Kind) {
		return nil
	}
	key, class := policy.FinishedOwners, catalog.Find(owner.Kind).Class
	if class == catalog.Disposable || owner.Kind.Group() == "" { // no kind of the core group shows an end
		key = policy.Owners
	}
	// A tenant can write anything into a reference.
	kinds, err := config.ParseKinds(key, string(owner.Kind))
	if err != nil || len(kinds) != 1 || class == catalog.RunsAgain {
		return nil
	}
	return adding(v, key, kinds[0])
}

func adding(v *policy.Verdict, list policy.Key, item string) config.Entry {
	return config.Entry{list: config.Join(strings.Join(v.Rules.Lists[list], ","), item)}
}
