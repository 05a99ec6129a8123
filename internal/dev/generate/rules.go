package main

import (
	"fmt"
	"regexp"
	"strings"

	"pod-cleanup/internal/policy"
)

// claims names each of the policy's, and says what it wants.
var claims = []struct {
	*policy.Claim
	name, wants string
}{
	{&policy.ByOwnTTL, "own TTL", "What states its TTL: in an annotation, or else a Job's `spec.ttlSecondsAfterFinished`"},
	{&policy.ByInheritedTTL, "inherited TTL",
		"Anything else that has finished. Its namespace's TTL applies, or else a setting such as `pods.failedTTL`."},
	{&policy.ByNeverStarting, "never started",
		"What has [never started](#what-never-starts), where a `pendingTTL` is set"},
	{&policy.BySuperseding, "superseded",
		"A CronJob's failed Job, where [`jobs.supersededTTL`](#deleting-before-the-ttl) is set"},
	{&policy.ByQuota, "quota", "Jobs, to keep `quotaHeadroom`"},
	{&policy.ByThreshold, "threshold", "Pods, to keep under `pods.threshold`"},
	{&policy.ByRequest, "requested", "What you choose with `delete`"},
}

// holds says when each of the policy's is on an object, and which reasons it gives.
var holds = [policy.HoldCount]struct{ when, reasons string }{
	policy.LeftOut:          {"`namespaces`, `excludeNamespaces` or a selector leaves it out", "out-of-scope"},
	policy.NotFinished:      {"It has not finished", "unfinished"},
	policy.AwaitsFinalizers: {"Its deletion has begun, and waits for finalizers", "terminating"},
	policy.HasPin:           {"It, its Job or its namespace has `pod-cleanup/keep`", "pinned"},
	policy.HasMistake:       {"One of those three has a misspelt annotation or an unreadable TTL", "bad-annotation"},
	policy.JobRuns:          {"Its Job has not finished, and it was not disrupted", "job-running"},
	policy.StaysWithJob:     {"It is a pod that was not disrupted, and stays with its finished Job", "with-job"},
	policy.StaysWithWaitingJob: {
		"The same, where that Job waits only for a TTL from the settings or for its CronJob", "with-job"},
	policy.Needed: {"An [owner or a deploy tool](owners.md) needs it. " +
		"Any owner does but a ReplicaSet, a ReplicationController, a Job and those that you list.", "owner deploy-tool"},
	policy.History:                 {"Its CronJob keeps it as history", "owner"},
	policy.OwnsOthers:              {"It owns a pod or Job, other than a Job's own pods", "held-by-pod"},
	policy.OwnTTLRuns:              {"Its own TTL has not passed", "waiting never"},
	policy.InheritedAnnotationRuns: {"A TTL annotation on its Job or its namespace has not passed", "waiting never"},
	policy.NoTTL: {"Neither it nor its namespace states a finite TTL, and the settings give none",
		"never"},
	policy.SettingsTTLRuns: {"The same, but the settings give one that has not passed", "waiting"},
	policy.JustEnded: {
		"It, its Job or the owner that it awaited ended in the last five minutes, or within `--older-than`", "waiting"},
	policy.DisruptedJobRuns: {"Its Job has not finished, and it was disrupted", "job-running"},
	policy.Annotated:        {"A TTL annotation covers it or one of its pods, even one that has passed", "waiting"},
	policy.OwnsWhatMustStay: {"It owns, even through others, a pod or Job that must stay: " +
		"one that is unfinished, out of scope, pinned or misspelt, or within its own TTL", "held-by-pod"},
	policy.PodsAnnotationRuns: {
		"A TTL annotation on it or its namespace still keeps something that it owns", "held-by-pod"},
}

func claimsTable() string {
	text := tableTop("Claim", "Wants", "`reason`")
	for _, c := range claims {
		text += tableRow(c.name, c.wants, code(string(c.Reason)))
	}
	return text
}

func holdsTable() string {
	text := tableTop("Hold", "`reason`", "Claims that pass it")
	for hold, words := range holds {
		var passing, stopped []string
		for _, c := range claims {
			if c.Passes.Has(policy.Hold(hold)) {
				passing = append(passing, c.name)
			} else {
				stopped = append(stopped, c.name)
			}
		}
		passedBy := strings.Join(passing, ", ")
		switch {
		case len(passing) == 0:
			passedBy = "none"
		case len(stopped) < len(passing):
			passedBy = "all but " + strings.Join(stopped, ", ")
		}
		text += tableRow(words.when, codes(strings.Fields(words.reasons)), passedBy)
	}
	return text
}

// withRules rewrites the two tables on a page of the manual.
func withRules(page string) (string, error) {
	for _, table := range []string{claimsTable(), holdsTable()} {
		head, _, _ := strings.Cut(table, "\n")
		earlier := regexp.MustCompile(regexp.QuoteMeta(head) + `\n(\|.*\n)*`)
		if !earlier.MatchString(page) {
			return "", fmt.Errorf("%s has no table that begins %q", rulesFile, head)
		}
		page = earlier.ReplaceAllLiteralString(page, table)
	}
	return page, nil
}
