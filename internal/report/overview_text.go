package report

import (
	"cmp"
	"fmt"
	"strings"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Text formats the overview for a terminal. With --by, it returns only the table of groups.
func (o *Overview) Text(s Screen) (text string) {
	if !o.Complete {
		text = "Not everything could be read, so the true numbers are higher.\n"
	}
	switch {
	case len(o.Groups) > 0:
		return o.table(s, o.By, o.Groups) + text
	case o.Filtered && len(o.Namespaces) == 0, o.By != "":
		return cmp.Or(text, "Nothing that has finished or is stuck matches.\n")
	case len(o.Namespaces) == 0:
		return cmp.Or(text, "There are no finished pods or Jobs, and nothing is stuck.\n") + o.quotaText(s)
	}
	text = o.table(s, "", o.Namespaces) + text + "\n" + Wrap(o.totals(), "", s.Width) + o.keptText(s)
	return text + o.quotaText(s) + o.suggestionsText(s) + o.unknownText(s) + o.stuckText(s)
}

// table never shortens a name, because users paste names into commands.
func (o *Overview) table(s Screen, by string, tallies []*Tally) string {
	rows := [][]string{{"NAMESPACE", "FINISHED", "DUE", "KEPT", "STUCK", "OLDEST", "MOSTLY"}}
	if by != "" {
		rows[0][0], rows[0][4] = strings.ToUpper(by), "NAMESPACE"
	}
	shown, more := firstItems(s, tallies)
	for _, t := range shown {
		stuckOrNamespace := Number(t.Stuck)
		if by != "" {
			stuckOrNamespace = cmp.Or(t.Namespace, "(several)")
		}
		rows = append(rows, []string{
			t.Name, Number(t.Finished), Number(t.Due), Number(t.Finished - t.Due), stuckOrNamespace,
			age(t.Oldest, o.Time), t.Mostly,
		})
	}
	return table(rows, s.Width) + more
}

func (o *Overview) totals() string {
	total := Sum("", o.Namespaces...)
	text := fmt.Sprintf("A run would delete %s of %s", Number(total.Due), Plural(total.Finished, "finished object"))
	if o.WithOwner > 0 {
		text += ", including " + Number(o.WithOwner) + " that would be deleted together with their owner"
	}
	if total.NeverStarted > 0 {
		text += ", and " + Number(total.NeverStarted) + " that never started"
	}
	requests := total.Due - o.WithOwner + total.NeverStarted
	if o.MaxDeletions > 0 && requests > o.MaxDeletions {
		text += ". But maxDeletions stops each run at " + Number(o.MaxDeletions)
	}
	return text + "."
}

// reasonWords say why objects are kept, by the reason that logs and metrics give.
var reasonWords = map[policy.Reason]string{
	policy.OutOfScope:    "the settings leave them out",
	policy.Unfinished:    "their finish time is not known yet",
	policy.Terminating:   "they are being deleted, and wait for finalizers",
	policy.Pinned:        "they are pinned with " + facts.KeepKey,
	policy.BadAnnotation: "they have a misspelt or invalid annotation",
	policy.JobRunning:    "their Job has not finished",
	policy.WithJob:       "they are kept for as long as their Job",
	policy.Owned:         "a controller may need them",
	policy.Deployed:      "a deploy tool applied them",
	policy.Waiting:       "their TTL has not passed",
	policy.NeverDue:      "they have no TTL, or a TTL of never",
	policy.HeldByPod:     "they own a pod or Job that is protected",
}

// maxOwnerKinds limits the kinds of owner that are named as a reason for keeping objects.
const maxOwnerKinds = 3

func (o *Overview) keptText(s Screen) string {
	kept := Sum("", o.Namespaces...).Kept
	if len(kept) == 0 {
		return ""
	}
	var rows [][]string
	for _, reason := range kept.MostFirst() {
		words := reasonWords[policy.Reason(reason)]
		if policy.Reason(reason) == policy.Owned && len(o.KeptByOwner) > 0 {
			words += ": " + o.KeptByOwner.list(maxOwnerKinds)
		}
		rows = append(rows, []string{"  " + Number(kept[reason]), words})
	}
	return "The others are kept because:\n" + table(rows, s.Width)
}

// listSection formats a title and the first items of a list. It returns an empty string if the list is empty.
func listSection[T any](s Screen, title string, list []T, lines func(T) string) (text string) {
	shown, more := firstItems(s, list)
	for _, item := range shown {
		text += lines(item)
	}
	if text == "" {
		return ""
	}
	return "\n" + Wrap(title, "", s.Width) + text + more
}

// maxQuotaReasons limits the reasons that are shown for the kept objects of a quota.
const maxQuotaReasons = 3

func (o *Overview) quotaText(s Screen) string {
	return listSection(s, "Quotas that are nearly full:", o.Quotas, func(q *Quota) string {
		const head = "%s/%s: %s of %s %s, and %s of those have finished."
		text := fmt.Sprintf(head, q.Namespace, q.Name, Number(q.Used), Number(q.Hard), q.Resource, Number(q.Finished))
		text = Wrap(text, "  ", s.Width)
		if q.Command != "" {
			count := Plural(q.Deletes, q.Kind.Noun())
			if q.AtMost {
				count = "up to " + count
			}
			text += Wrap("To make room now, run this command, which deletes "+count+":", indent, s.Width)
			text += indent + Command(q.Command)
		}
		if q.Refusal != nil && q.Finished > 0 {
			text += Wrap("The command delete would refuse to run: "+q.Refusal.Error(), indent, s.Width)
		}
		text += keptText(q.Kept, maxQuotaReasons, s.Width)
		return text
	})
}

func (o *Overview) unknownText(s Screen) string {
	const title = "pod-cleanup does not know the following kinds of owner, so it keeps their pods and Jobs. " +
		"If the controller never creates a deleted pod or Job again, add the kind to the setting owners. " +
		"If it does so only while the owner is running, add the kind to finishedOwners."
	return listSection(s, title, o.UnknownOwners, func(owner UnknownOwner) string {
		return Wrap(owner.Kind+": "+Number(owner.Count), "  ", s.Width)
	})
}
