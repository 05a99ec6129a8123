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

// This file has the sentences that explain a decision. They are templates, and phrase.word fills in each $word.

var protectionWords = [policy.ProtectionCount]string{
	policy.LeftOut:                   "The setting $key leaves it out.",
	policy.NotFinished:               "It has not finished.",
	policy.AwaitsFinalizers:          "It is being deleted, and waits for the finalizers $text.",
	policy.HasPin:                    "It is pinned. To unpin it, remove " + facts.KeepKey + " from $place. $text",
	policy.HasMistake:                "A label or annotation on $place is invalid. Correct $text.",
	policy.JobIsRunning:              "Its Job$name has not finished.",
	policy.StaysWithExcludedJob:      "The settings leave out its Job$name, so it is kept with that Job.",
	policy.JobAwaitsOwner:            "It is kept until the owner of its Job$name has finished.",
	policy.StaysWithJob:              "It is kept for as long as its Job$name.",
	policy.StaysWithWaitingJob:       "It is kept for as long as its Job$name.",
	policy.Needed:                    "It is managed by $text.",
	policy.CronJobHistory:            "Its CronJob$name keeps it, up to its history limit.",
	policy.WithinOwnTTL:              "It is kept $stay, because of $origin.",
	policy.WithinInheritedTTL:        "It is kept $stay, because of $origin.",
	policy.NoTTL:                     "It has no TTL.",
	policy.WithinSettingsTTL:         "It is kept $stay, because of $origin.",
	policy.DependentWithinOverride:   "Its pod$name would be deleted with it, and is kept $stay, because of $origin.",
	policy.OwnsUnexpiredJob:          "It owns a $noun$name that is not due, and that would be deleted with it.",
	policy.JustFinished:              "It or its owner finished in the last $ttl.",
	policy.HasTTLAnnotation:          "A TTL annotation covers it.",
	policy.OwnsOthers:                "It owns a $noun$name, which would be deleted with it before its own TTL.",
	policy.OwnsProtected:             "It owns a $noun$name that is protected ($reason) and would be deleted with it.",
	policy.DependentWithinAnnotation: "It owns a $noun$name that a TTL annotation still keeps.",
}

// classWords describe an owner that is in neither owners nor finishedOwners, by its class in the catalog.
var classWords = [...]string{
	catalog.Disposable:    "The $kind$name that owns it no longer needs it, but is not listed in owners. $note",
	catalog.UntilFinished: "Its owner, the $kind$name, needs it until that owner has finished. $note",
	catalog.RunsAgain:     "Its owner, the $kind$name, may create it again at any time, so leave it to that owner. $note",
	catalog.Bookkeeping:   "Its only owner, the $kind$name, may still need it.",
	catalog.Unknown:       "Its owner, the $kind$name, is of an unknown kind, and may create it again.",
}

// stateWords describe an owner in finishedOwners, by the result of reading it.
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
	policy.Expired:      "Its TTL of $ttl, from $origin, has passed.",
	policy.NeverStarted: "It has never started, and its TTL of $ttl, from $origin, has passed.",
	policy.Superseded:   "A later run of its CronJob has succeeded, and its TTL of $ttl, from $origin, has passed.",
	policy.Quota:        "It is deleted early to keep room in the Job quota, because of $origin.",
	policy.Threshold:    "It is deleted early, since more finished pods would remain than $origin allows.",
}

// A phrase is one rationale for a decision, to be written as a sentence.
type phrase struct {
	d *policy.Decision
	policy.Rationale
	// named is false if the sentence must name no object, so that similar objects get the same sentence.
	named bool
}

// phrasesOf returns the one reason for which an object is deleted, or else every protection that keeps it.
func phrasesOf(d *policy.Decision, named bool) (all []phrase) {
	if !d.IsKept() {
		p := phrase{d, d.Rationale, named}
		p.Owner, p.Relative = nil, d.DeletedWithOwner
		return []phrase{p}
	}
	// No setting deletes a running object, so it does not matter yet whether its owners need it.
	runs := d.Outcome == facts.NotFinished && d.JobOrSelf().NeverStartedBy() == nil
	for _, blocker := range d.Blockers() {
		if !runs || blocker.Protection.MattersWhileRunning() {
			all = append(all, phrase{d, blocker, named})
		}
	}
	return all
}

// why explains a decision without naming any object.
func why(d *policy.Decision) string { return strings.Join(paragraphs(d, phrasesOf(d, false)), " ") }

// paragraphs writes the phrases. It leaves out a TTL that will never be reached, because the object is deleted with its
// owner first.
func paragraphs(d *policy.Decision, phrases []phrase) (all []string) {
	due := d.DueAt()
	if d.IsKept() && d.Superseded != nil && d.Superseded.ExpiresAt.Equal(due) && !due.IsZero() {
		return []string{phrase{d: d, Rationale: *d.Superseded}.fill(supersededWords)}
	}
	isCutShort := false
	for _, p := range phrases {
		outlastsIt := p.Reason == policy.NeverDue || (p.Reason == policy.Waiting && p.ExpiresAt.After(due))
		if d.IsKept() && !due.IsZero() && outlastsIt {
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

const supersededWords = "A later run of its CronJob has succeeded, so it is kept $stay, because of $origin."

func (p phrase) fill(template string) string {
	return strings.TrimRight(os.Expand(template, p.word), ". ") + "."
}

func (p phrase) template() string {
	var tool catalog.DeployTool
	if p.Reason == policy.Deployed {
		tool = catalog.FindTool(p.Text)
	}
	switch d := p.d; {
	case d.DeletedWithOwner != nil:
		return "It is deleted with the $noun$name that owns it. To keep both, annotate this one with " + facts.KeepKey + "."
	case d.IsDue():
		return ruleWords[p.Reason]
	case p.Protection == policy.NotFinished:
		return unfinishedWords(d)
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
	case d.Retention.Awaits(p.Owner.Kind):
		return "It is kept until its owner, the $kind$name, has finished. " + stateWords[d.StatusOf(*p.Owner).State]
	}
	return classWords[catalog.Find(p.Owner.Kind).Class]
}

func unfinishedWords(d *policy.Decision) string {
	if d.Obstacle != nil && d.Obstacle.Kind == facts.NodeSilent {
		return "It has not finished, but its deletion has begun. Its grace period lasts until $graceEnd."
	}
	for _, pod := range append(d.JobPods(), d) {
		if pod.IsQueued() {
			return queueWords[pod.Unstarted.Queue]
		}
	}
	if d.JobOrSelf().NeverStartedBy() != nil {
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
		return catalog.Find(p.Owner.Kind).NoteFor(p.d.Failure)
	case "name":
		return p.name()
	case "stay":
		return p.stay()
	case "origin":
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
	return p.d.Obstacle.Since.Format(time.RFC3339)
}

// subject returns the object whose TTL the phrase is about.
func (p phrase) subject() *policy.Decision {
	if p.Protection == policy.DependentWithinOverride {
		return p.Relative
	}
	return p.d
}

func (p phrase) stay() string {
	switch ttl := p.TTL.String(); {
	case p.TTL == facts.Never:
		return "permanently"
	case p.subject().Outcome == facts.Pending:
		return "until it has waited for " + ttl + " without starting"
	case p.ExpiresAt.Sub(p.subject().FinishedAt) > p.TTL.Duration():
		return "for " + ttl + " after its owner finished"
	default:
		return "for " + ttl + " after it finished"
	}
}

// ttlOrigin names the setting, annotation or field that has decided.
func (p phrase) ttlOrigin() string {
	annotation := string(p.Key) + " on " + places[p.Source]
	switch {
	case p.Source == policy.FromSettings:
		return p.setting(p.Key)
	case p.Capped:
		return p.setting(policy.MaxTTL) + ", which shortens " + annotation
	}
	return annotation
}

func (p phrase) setting(key policy.Key) string {
	if d := p.subject(); d.IsOverridden(key) {
		return string(key) + " in the override " + d.Override.Name
	}
	return "the setting " + string(key)
}

// howToDeleteWords says how a run could be made to delete a kept object, if it could.
func howToDeleteWords(d *policy.Decision, suggestion *Suggestion) string {
	isAbsolute := func(blocker policy.Rationale) bool { return policy.LevelAbsolute.Protections().Has(blocker.Protection) }
	runsAgain := func(owner facts.Owner) bool { return catalog.Find(owner.Kind).Class == catalog.RunsAgain }
	switch {
	case suggestion != nil && d.Evidence.AppliedBy != "":
		return suggestion.sentence + " " + appliedWords(d.Record)
	case suggestion != nil:
		return suggestion.sentence
	case !d.IsKept() || !d.DueAt().IsZero() || slices.ContainsFunc(d.Blockers(), isAbsolute):
		return ""
	case d.IsShortened():
		return "maxTTL does not override that, so it is kept until its own TTL of " + d.OwnTTLs()[0].TTL.String() +
			" has passed."
	case len(d.OwnTTLs()) == 0 && d.IsFinished() && !slices.ContainsFunc(d.Owners, runsAgain):
		return "To let a run delete it anyway, give it the annotation " + facts.TTLKey + "."
	}
	return ""
}

// warning says if Kubernetes itself will delete an object that we keep. Kubernetes ignores our annotations.
func warning(d *policy.Decision) string {
	job := cmp.Or(d.Job, d)
	if d.Reason == policy.WithJob {
		d = job // The pod is kept for as long as its Job is.
	}
	bothAreKept := d.IsKept() && job.IsKept()
	isTooEarlyToSay := !d.IsFinished() || d.Reason == policy.JobRunning
	if job.Kind != facts.Job || !bothAreKept || isTooEarlyToSay || d.Reason == policy.Terminating {
		return ""
	}
	spec := job.Metadata.SpecTTL
	waitsLonger := job.IsFinished() && d.ExpiresAt.Sub(job.FinishedAt) > spec.TTL.Duration()
	outlastsSpec := d.Reason != policy.Waiting || waitsLonger
	switch {
	case spec.Key != "" && outlastsSpec:
		return fmt.Sprintf("WARNING: Kubernetes will delete it, once the Job's %s of %s has passed.", spec.Key, spec.TTL)
	case job.CronJob() != nil && d.Protection != policy.CronJobHistory:
		return "WARNING: Kubernetes will delete it, once the CronJob exceeds its history limit."
	}
	return ""
}
