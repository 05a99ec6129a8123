package report

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// This file has all the words for a verdict. phrase.word says what each $word stands for.

var protectionWords = [policy.ProtectionCount]string{
	policy.LeftOut:                   "The setting $key leaves it out.",
	policy.NotFinished:               "It has not finished.",
	policy.AwaitsFinalizers:          "It is being deleted, and waits for the finalizers $text.",
	policy.HasPin:                    "It is pinned. To allow deleting it, remove " + facts.KeepKey + " from $place. $text",
	policy.HasMistake:                "A label or annotation on $place is invalid. Correct $text.",
	policy.JobIsRunning:              "Its Job$name has not finished.",
	policy.StaysWithExcludedJob:      "The settings leave out its Job$name, so it is kept with that Job.",
	policy.StaysWithJob:              "It is kept for as long as its Job$name.",
	policy.StaysWithWaitingJob:       "It is kept for as long as its Job$name.",
	policy.Needed:                    "It is managed by $text.",
	policy.CronJobHistory:            "Its CronJob$name keeps it, up to its history limit.",
	policy.WithinOwnTTL:              "It is kept $stay, because of $clock.",
	policy.WithinInheritedTTL:        "It is kept $stay, because of $clock.",
	policy.NoTTL:                     "It has no TTL.",
	policy.WithinSettingsTTL:         "It is kept $stay, because of $clock.",
	policy.DependentWithinOverride:   "Its pod$name would be deleted with it, and is kept $stay, because of $clock.",
	policy.OwnsUnexpiredJob:          "It owns a $noun$name that is not due, and that would be deleted with it.",
	policy.JustFinished:              "It or its owner finished in the last $ttl.",
	policy.HasTTLAnnotation:          "A TTL annotation covers it.",
	policy.OwnsOthers:                "It owns a $noun$name, which would be deleted with it before its own TTL.",
	policy.OwnsProtected:             "It owns a $noun$name that is protected ($reason), and that would be deleted with it.",
	policy.DependentWithinAnnotation: "It owns a $noun$name that a TTL annotation still keeps.",
}

// Of an owner that is in no list, by what the catalog knows of it.
var classWords = [...]string{
	catalog.Disposable:    "Its owner, the $kind$name, no longer needs it, but is not in the setting owners. $note",
	catalog.UntilFinished: "Its owner, the $kind$name, needs it until that owner has finished. $note",
	catalog.RunsAgain:     "Its owner, the $kind$name, may create it again at any time, so do not delete it. $note",
	catalog.Bookkeeping:   "Its only owner, the $kind$name, may still need it.",
	catalog.Unknown:       "Its owner, the $kind$name, is of an unknown kind, and may create it again.",
}

// Of an owner in finishedOwners, by what its read has found.
var stateWords = [...]string{
	facts.NotRead:          "There was no time to read the owner: raise the rate or the timeout.",
	facts.Unreadable:       "The owner can't be read: check that you have permission to get it.",
	facts.Missing:          "The owner was not found, or another of the same name has replaced it.",
	facts.OwnerNotFinished: "The owner's status does not say that it has finished.",
}

const inGang = "It is queued on purpose, until its gang can be scheduled. No pendingTTL deletes it meanwhile."

var queueWords = [...]string{
	facts.BehindGate: "It is queued on purpose, behind a scheduling gate. No pendingTTL deletes it meanwhile.",
	facts.InGang:     inGang,
	facts.InPodGroup: inGang,
}

var ruleWords = map[policy.Reason]string{
	policy.Expired:      "Its TTL of $ttl, from $clock, has passed.",
	policy.NeverStarted: "It has never started, and its TTL of $ttl, from $clock, has passed.",
	policy.Superseded:   "A later run of its CronJob has succeeded, and its TTL of $ttl, from $clock, has passed.",
	policy.Quota:        "It is deleted early to keep room in the Job quota, because of $clock.",
	policy.Threshold:    "It is deleted early, since more finished pods would remain than $clock allows.",
}

// A phrase is one ruling on an object, to be put into words.
type phrase struct {
	v *policy.Decision
	policy.Rationale
	// named is false where objects that are alike must get the same words.
	named bool
}

// phrasesOf has the one reason for which an object goes, or else every hold that keeps it.
func phrasesOf(v *policy.Decision, named bool) (all []phrase) {
	if !v.IsKept() {
		p := phrase{v, v.Rationale, named}
		p.Owner, p.Relative = nil, v.DeletedWithOwner
		return []phrase{p}
	}
	// Nothing would let a running object go, so its owners' needs are beside the point.
	runs := v.Outcome == facts.NotFinished && v.JobOrSelf().NeverStartedBy() == nil
	for _, blocker := range v.Blockers() {
		if !runs || blocker.Protection.MattersWhileRunning() {
			all = append(all, phrase{v, blocker, named})
		}
	}
	return all
}

// why gives a decision in words that name no object.
func why(v *policy.Decision) string { return strings.Join(paragraphs(v, phrasesOf(v, false)), " ") }

// paragraphs leaves out a protection that will not last, because something else deletes the object first.
func paragraphs(v *policy.Decision, phrases []phrase) (all []string) {
	due := v.DueAt()
	if v.IsKept() && v.Superseded != nil && v.Superseded.ExpiresAt.Equal(due) && !due.IsZero() {
		return []string{phrase{v: v, Rationale: *v.Superseded}.fill(supersededWords)}
	}
	isCutShort := false
	for _, p := range phrases {
		outlastsIt := p.Reason == policy.NeverDue || (p.Reason == policy.Waiting && p.ExpiresAt.After(due))
		if v.IsKept() && !due.IsZero() && outlastsIt {
			isCutShort = true
		} else {
			all = append(all, p.fill(p.template()))
		}
	}
	if isCutShort {
		all = append(all, "It will be deleted with its owner, whose TTL passes before its own.")
	}
	return slices.Compact(all)
}

const supersededWords = "A later run of its CronJob has succeeded, so it is kept $stay, because of $clock."

func (p phrase) fill(template string) string {
	return strings.TrimRight(os.Expand(template, p.word), ". ") + "."
}

func (p phrase) template() string {
	var tool catalog.DeployTool
	if p.Reason == policy.Deployed {
		tool = catalog.FindTool(p.Text)
	}
	switch v := p.v; {
	case v.DeletedWithOwner != nil:
		return "It is deleted with the $noun$name that owns it. To keep both, annotate this one with " + facts.KeepKey + "."
	case v.IsDue():
		return ruleWords[p.Reason]
	case p.Protection == policy.NotFinished:
		return unfinishedWords(v)
	case p.Reason == policy.WithJob && !p.Relative.IsKept():
		return "Its Job$name is deleted and leaves it behind. The next run evaluates it by itself."
	case p.Protection == policy.LeftOut && p.Text != "":
		return "The setting $key of the release $text leaves it out."
	case p.Reason == policy.Deployed && tool.OnDemand:
		return tool.Name + " applied it, and may create it again the next time that it runs."
	case p.Reason == policy.Deployed:
		return tool.Name + " applied it, and would create it again or expects to find it. " + tool.Note
	case p.Protection == policy.Needed && !p.ExpiresAt.IsZero():
		return "Airflow has not marked it as read, and its task may still need it. So it is kept for up to a day."
	case p.Protection != policy.Needed || p.Owner == nil:
		return protectionWords[p.Protection]
	case p.Relative != nil && p.Relative.IsFinished():
		return "It is deleted with the $noun$name that owns it, or one run later if it has a second owner."
	case v.Retention.Awaits(p.Owner.Kind):
		return "It is kept until its owner, the $kind$name, has finished. " + stateWords[v.StatusOf(*p.Owner).State]
	}
	return classWords[catalog.Find(p.Owner.Kind).Class]
}

func unfinishedWords(v *policy.Decision) string {
	if v.Obstacle != nil && v.Obstacle.Kind == facts.NodeSilent {
		return "It has not finished, but its deletion has begun. Its grace period lasts until $graceEnd."
	}
	for _, pod := range append(v.JobPods(), v) {
		if pod.IsQueued() {
			return queueWords[pod.Unstarted.Queue]
		}
	}
	if v.JobOrSelf().NeverStartedBy() != nil {
		return "It has never started."
	}
	return protectionWords[policy.NotFinished]
}

// places name where a pin or an annotation was found, as seen from the object.
var places = [...]string{policy.FromObject: "it", policy.FromJob: "its Job", policy.FromNamespace: "its namespace"}

func (p phrase) word(name string) string {
	switch name {
	case "key":
		return string(p.Key)
	case "text":
		return p.Text
	case "place":
		return places[p.Source]
	case "ttl":
		return p.TTL.String()
	case "noun":
		return p.Relative.Kind.Noun()
	case "reason":
		return string(p.Relative.Reason)
	case "kind":
		return p.Owner.Kind.Short()
	case "note":
		return catalog.Find(p.Owner.Kind).NoteFor(p.v.Failure)
	case "name":
		return p.name()
	case "stay":
		return p.stay()
	case "clock":
		return p.ttlOrigin()
	case "graceEnd":
		return p.graceEnd()
	}
	return ""
}

func (p phrase) name() string {
	switch {
	case !p.named:
		return ""
	case p.Owner != nil:
		return " " + strconv.Quote(p.Owner.Name)
	}
	return " " + strconv.Quote(p.Relative.Name)
}

func (p phrase) graceEnd() string {
	if !p.named {
		return "its deletionTimestamp"
	}
	return p.v.Obstacle.Since.Format(time.RFC3339)
}

// subject is the object whose TTL a ruling is about.
func (p phrase) subject() *policy.Decision {
	if p.Protection == policy.DependentWithinOverride {
		return p.Relative
	}
	return p.v
}

func (p phrase) stay() string {
	switch ttl := p.TTL.String(); {
	case p.TTL == facts.Never:
		return "for ever"
	case p.v.Outcome == facts.Pending:
		return "until it has waited for " + ttl + " without starting"
	case p.ExpiresAt.Sub(p.subject().FinishedAt) > p.TTL.Duration():
		return "for " + ttl + " after its owner finished"
	default:
		return "for " + ttl + " after it finished"
	}
}

// ttlOrigin names the setting, annotation or field that has decided.
func (p phrase) ttlOrigin() string {
	stated := string(p.Key) + " on " + places[p.Source]
	switch {
	case p.Source == policy.FromSettings:
		return p.setting(p.Key)
	case p.Capped:
		return p.setting(policy.MaxTTL) + ", which shortens " + stated
	}
	return stated
}

func (p phrase) setting(key policy.Key) string {
	if v := p.subject(); v.IsOverridden(key) {
		return string(key) + " in the override " + v.Override.Name
	}
	return "the setting " + string(key)
}

// howToDeleteWords says how a run could be made to delete a kept object, if it could.
func howToDeleteWords(v *policy.Decision, suggestion *Suggestion) string {
	isAbsolute := func(blocker policy.Rationale) bool { return policy.LevelAbsolute.Protections().Has(blocker.Protection) }
	runsAgain := func(owner facts.Owner) bool { return catalog.Find(owner.Kind).Class == catalog.RunsAgain }
	switch {
	case suggestion != nil && v.Evidence.AppliedBy != "":
		return suggestion.sentence + " " + appliedWords(v.Record)
	case suggestion != nil:
		return suggestion.sentence
	case !v.IsKept() || !v.DueAt().IsZero() || slices.ContainsFunc(v.Blockers(), isAbsolute):
		return ""
	case v.IsShortened():
		return "maxTTL does not override that, so it is kept until its own TTL of " + v.OwnTTLs()[0].TTL.String() +
			" has passed."
	case len(v.OwnTTLs()) == 0 && v.IsFinished() && !slices.ContainsFunc(v.Owners, runsAgain):
		return "To let a run delete it anyway, give it the annotation " + facts.TTLKey + "."
	}
	return ""
}

// warning says where Kubernetes itself will delete what we keep, since our annotations don't bind it.
func warning(v *policy.Decision) string {
	job := cmp.Or(v.Job, v)
	if v.Reason == policy.WithJob {
		v = job // it is kept for as long as its Job is
	}
	weKeepIt := v.IsFinished() && v.IsKept() && job.IsKept() && v.Reason != policy.Terminating &&
		v.Reason != policy.JobRunning
	spec := job.Metadata.SpecTTL
	outlastsSpec := v.Reason != policy.Waiting ||
		(job.IsFinished() && v.ExpiresAt.Sub(job.FinishedAt) > spec.TTL.Duration())
	switch {
	case job.Kind != facts.Job || !weKeepIt:
	case spec.Key != "" && outlastsSpec:
		return fmt.Sprintf("WARNING: Kubernetes will delete it, once the Job's %s of %s has passed.", spec.Key, spec.TTL)
	case job.CronJob() != nil && v.Protection != policy.CronJobHistory:
		return "WARNING: Kubernetes will delete it, once the CronJob's history limit is passed."
	}
	return ""
}
