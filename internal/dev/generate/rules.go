package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/policy"
)

// rules names each of the policy's deletion rules, and says what it matches.
var rules = []struct {
	*policy.DeletionRule
	name, matches string
}{
	{&policy.ByOwnTTL, "own TTL",
		"An object that sets its own TTL, in an annotation or else in a Job's `spec.ttlSecondsAfterFinished`"},
	{&policy.ByShortenedTTL, "shortened TTL",
		"An object whose own TTL has not passed, but is longer than [`maxTTL`](timing.md#maxttl)"},
	{&policy.ByInheritedTTL, "inherited TTL",
		"Any other finished object. It has its namespace's TTL, or else a setting such as `pods.failedTTL`."},
	{&policy.ByNeverStarting, "never started",
		"An object that has [never started](timing.md#objects-that-never-start), if a `pendingTTL` is set"},
	{&policy.ByRequest, "`delete`", "The objects that you select with [`delete`](incident.md#delete-now)"},
	{&policy.BySuperseding, "superseded",
		"A CronJob's failed Job, if [`jobs.supersededTTL`](timing.md#deleting-before-the-ttl) is set"},
	{&policy.ByQuota, "quota",
		"Finished Jobs, until [`quotaHeadroom`](timing.md#deleting-before-the-ttl) percent of the quota is free"},
	{&policy.ByThreshold, "threshold",
		"Finished pods, until no more than [`pods.threshold`](timing.md#deleting-before-the-ttl) remain"},
}

var levelNames = map[policy.Level]string{
	policy.LevelAbsolute: "Absolute",
	policy.LevelNeeded:   "Needed",
	policy.LevelHistory:  "History",
	policy.LevelWaiting:  "Waiting",
}

// protections says when each of the policy's protections applies, and which reasons it gives.
var protections = [policy.ProtectionCount]struct{ when, reasons string }{
	policy.LeftOut:          {"`namespaces`, `excludeNamespaces` or a selector leaves it out.", "out-of-scope"},
	policy.NotFinished:      {"It has not finished. Only a `pendingTTL` overrides this.", "unfinished"},
	policy.AwaitsFinalizers: {"It is already being deleted, and waits for finalizers.", "terminating"},
	policy.HasPin:           {"It, its Job or its namespace has `pod-cleanup/keep`.", "pinned"},
	policy.HasMistake: {
		"It, its Job or its namespace has a misspelt annotation or an invalid TTL.", "bad-annotation"},
	policy.WithinOwnTTL: {"Its own TTL has not passed. If `maxTTL` is shorter, that is used instead.", "waiting never"},
	policy.OwnsProtected: {
		"One of its dependents has a protection in this table, other than `terminating`.", "held-by-pod"},

	policy.JobIsRunning:         {"Its Job has not finished, and the object itself was not disrupted.", "job-running"},
	policy.StaysWithExcludedJob: {"It is a pod that was not disrupted, and a selector leaves out its Job.", "with-job"},
	policy.JobAwaitsOwner: {"It is a pod that was not disrupted, and its Job has an owner in `finishedOwners` " +
		"that has not finished.", "with-job"},
	policy.Needed: {"[A controller or a deploy tool](owners.md) needs it. pod-cleanup assumes that an owner needs " +
		"its pods and Jobs, unless the owner is a ReplicaSet, a ReplicationController, a Job, a Job's CronJob or a " +
		"kind that you allow.", "owner deploy-tool"},
	policy.WithinInheritedTTL: {
		"The TTL from an annotation on its Job or its namespace has not passed.", "waiting never"},
	policy.DependentWithinAnnotation: {"Such an annotation still keeps one of its dependents.", "held-by-pod"},
	policy.OwnsUnexpiredJob: {"One of its dependents is a Job that has no TTL or whose TTL has not passed. " +
		"Or Kueue or the controller in `spec.managedBy` manages one of its dependents.", "held-by-pod"},

	policy.StaysWithJob: {"It is a pod that is [kept with its finished Job](#when-a-jobs-pods-use-the-pod-ttls). " +
		"That Job sets its own TTL, or has a protection of a stronger level.", "with-job"},
	policy.CronJobHistory: {"It is a Job in its CronJob's history.", "owner"},
	policy.NoTTL:          {"It has no TTL, neither its own nor from its namespace or the settings.", "never"},

	policy.WithinSettingsTTL: {"Its TTL from the settings has not passed.", "waiting"},
	policy.DependentWithinOverride: {"It owns a pod whose TTL comes from the setting " +
		"[`overrides`](settings.md#overrides), and has not passed. A Job does not wait for its own pods if the same " +
		"entry also sets the Job's TTL.", "waiting never"},
	policy.StaysWithWaitingJob: {"It is a pod that is kept with its finished Job. That Job sets no TTL, and is kept " +
		"only by a TTL from the settings or by its CronJob.", "with-job"},

	policy.OwnsOthers: {"It has a dependent. The pods of a Job do not count for that Job.", "held-by-pod"},
	policy.JustFinished: {"It or its Job finished less than five minutes ago, or an owner in " +
		"[`finishedOwners`](owners.md#owners-that-finish) did. In `delete`, `--older-than` sets that time.", "waiting"},
	policy.HasTTLAnnotation: {
		"A TTL annotation applies to it or to one of its pods, even if that TTL has passed.", "waiting"},
}

func rulesTable() string {
	text := tableTop("Deletion rule", "Matches", "Overrides the levels", "`reason`")
	for _, rule := range rules {
		var overridden []string
		for _, level := range policy.Levels {
			if rule.BlockedBy&level.Protections() == 0 {
				overridden = append(overridden, levelNames[level])
			}
		}
		if overridden == nil {
			overridden = []string{"None"}
		}
		text += tableRow(rule.name, rule.matches, strings.Join(overridden, ", "), code(string(rule.Reason)))
	}
	return text
}

func levelTable(level policy.Level) string {
	text := tableTop(levelNames[level]+": the object is kept because", "`reason`")
	for p, words := range protections {
		if level.Protections().Has(policy.Protection(p)) {
			text += tableRow(words.when, codes(strings.Fields(words.reasons)))
		}
	}
	return text
}

// checksTable has the protections that belong to no level.
func checksTable() string {
	text := tableTop("The object is kept if", "By these rules")
	for p, words := range protections {
		hasIt := func(level policy.Level) bool { return level.Protections().Has(policy.Protection(p)) }
		if slices.ContainsFunc(policy.Levels, hasIt) {
			continue
		}
		var stopped []string
		for _, rule := range rules {
			if rule.BlockedBy.Has(policy.Protection(p)) {
				stopped = append(stopped, rule.name)
			}
		}
		text += tableRow(words.when, strings.Join(stopped, ", "))
	}
	return text
}

// withRules rewrites the tables of deletion rules and protections on a page of the manual.
func withRules(page string) (string, error) {
	tables := []string{rulesTable(), checksTable()}
	for _, level := range policy.Levels {
		tables = append(tables, levelTable(level))
	}
	for _, table := range tables {
		head, _, _ := strings.Cut(table, "\n")
		earlier := regexp.MustCompile(regexp.QuoteMeta(head) + `\n(\|.*\n)*`)
		if !earlier.MatchString(page) {
			return "", fmt.Errorf("%s has no table that begins %q", rulesFile, head)
		}
		page = earlier.ReplaceAllLiteralString(page, table)
	}
	return page, nil
}
