package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kelseyhightower/envconfig"

	"pod-cleanup/internal/policy"
)

// load reads the given NAME=value pairs, and none of the developer's own.
func load(t *testing.T, env ...string) (c *Config, err error) {
	t.Run("load", func(t *testing.T) {
		for _, entry := range os.Environ() {
			if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToUpper(name), Prefix) {
				t.Setenv(name, "")
				_ = os.Unsetenv(name)
			}
		}
		for _, entry := range env {
			name, value, _ := strings.Cut(entry, "=")
			t.Setenv(name, value)
		}
		var values Values
		values, err = FromEnvironment()
		if err == nil {
			c, err = values.Load()
		}
	})
	return c, err
}

func describe(t *testing.T, env ...string) string {
	t.Helper()
	c, err := load(t, env...)
	if err != nil {
		t.Fatalf("%q: %v", env, err)
	}
	stayWithJob := c.PodsStayWithJob()
	c.StayWithJob = nil // It would be printed as an address.
	return strings.ToLower(fmt.Sprintf("%+v %v", c, stayWithJob))
}

func TestTheDefaultsAreHarmless(t *testing.T) {
	c, err := load(t, "DRY_RUN=false", "TIMEOUT=1s") // without the prefix they mean nothing
	if err != nil || !c.DryRun || c.Timeout != 10*time.Minute {
		t.Errorf("config = %+v, %v", c, err)
	}
	jobsGo := c.Sets(policy.JobsSucceededTTL, policy.JobsFailedTTL, policy.JobsSupersededTTL)
	if got := c.Settings; jobsGo || got.HasPendingTTL() || got.QuotaHeadroom != 0 || got.Threshold != 0 {
		t.Errorf("Jobs have a TTL: %+v", got)
	}
}

func TestEnvironmentVariablesAreThoseThatEnvconfigReads(t *testing.T) {
	var want, got strings.Builder
	err := envconfig.Usagef("CLEANUP", &Values{}, &want, "{{range .}}{{usage_key .}} {{end}}")
	for _, v := range Variables() {
		got.WriteString(v.Name + " ")
	}
	if err != nil || got.String() != want.String() {
		t.Errorf("got  %s\nwant %s\n%v", &got, &want, err)
	}
}

func TestAnEmptyEnvironmentVariableIsUnset(t *testing.T) {
	want := describe(t)
	for _, v := range Variables() {
		for _, blank := range []string{"", " \n"} {
			if got := describe(t, v.Name+"="+blank); got != want {
				t.Errorf("%s=%q gave %s", v.Name, blank, got)
			}
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct{ name, typed, clean string }{
		{"DRY_RUN", " fAlse\n", "false"},
		{"NAMESPACES", " Prod , ci-*,prod,", "ci-*,prod"},
		{"EXCLUDE_NAMESPACES", "KUBE-system,\r\n team-[AB]", "kube-system,team-[ab]"},
		{"OWNERS", "cronjob.BATCH , Node,", "CronJob.batch,Node"},
		{"LABEL_SELECTOR", " team = data , tier in (a, b), ", "team=data,tier in (a,b)"},
		{"POD_FIELD_SELECTOR", "Status.Phase != failed , spec.nodename= N1,", "status.phase!=Failed,spec.nodeName=n1"},
		{"PODS_FAILED_TTL", " NEVER ", "never"},
		{"JOBS_FAILED_TTL", "1D 12H", "36h"},
		{"BURST", " 010 ", "10"},
		{"RATE", "2.50", "2.5"},
		{"TIMEOUT", "1D", "24h"},
		{"LOG_LEVEL", "Warning", "warn"},
		{"LOG_FORMAT", "JSON", "json"},
	} {
		name := "CLEANUP_" + c.name + "="
		if got, want := describe(t, name+c.typed), describe(t, name+c.clean); got != want || got == describe(t) {
			t.Errorf("%s%q gave\n%s, want\n%s", name, c.typed, got, want)
		}
	}
}

func TestAnErrorNamesTheEnvironmentVariableItsValueAndASuggestedFix(t *testing.T) {
	for _, c := range []struct{ name, value, fix string }{
		{"DRY_RUN", "maybe", "true or false"},
		{"NAMESPACES", "prod;dev", "commas"},
		{"NAMESPACES", "prod dev", "commas"},
		{"NAMESPACES", ",", "empty value for all"},
		{"EXCLUDE_NAMESPACES", "^prod$", "ci-*"},
		{"EXCLUDE_NAMESPACES", "prod.*", "ci-*"},
		{"EXCLUDE_NAMESPACES", "prod-", "ci-*"},
		{"EXCLUDE_NAMESPACES", "team-[z-a]", "ci-*"},
		{"EXCLUDE_NAMESPACES", "[prod,dev]", "ci-*"},
		{"EXCLUDE_NAMESPACES", "[prod]", "ci-*"},
		{"OWNERS", "CronJob", "Kind.group"},
		{"OWNERS", "batch/CronJob", "Kind.group"},
		{"LABEL_SELECTOR", "team: data", "team=data"},
		{"NAMESPACE_SELECTOR", ",", "team=data"},
		{"POD_FIELD_SELECTOR", "Failed", "status.phase=Failed"},
		{"POD_FIELD_SELECTOR", "=", "status.phase=Failed"},
		{"POD_FIELD_SELECTOR", "status.reason!=Evicted", "spec.nodeName"},
		{"POD_FIELD_SELECTOR", "status.phase!=Completed", "succeeded"},
		{"POD_FIELD_SELECTOR", "metadata.namespace!=kube-*", "wildcards"},
		{"PODS_FAILED_TTL", "3600", "15m"},
		{"PODS_FAILED_TTL", "-1h", "15m"},
		{"PODS_PENDING_TTL", "4m59s", "5m or more"},
		{"QUOTA_HEADROOM", "101", "to 100"},
		{"QUOTA_HEADROOM", "20", "CLEANUP_JOBS_SUCCEEDED_TTL"},
		{"PODS_THRESHOLD", "-5", "from 0"},
		{"RATE", "0", "above 0"},
		{"RATE", "NaN", "above 0"},
		{"BURST", "0", "from 1"},
		{"PAGE_SIZE", "1e+06", "whole number"},
		{"MAX_DELETIONS", "-1", "from 0"},
		{"TIMEOUT", "never", "10m"},
		{"TIMEOUT", "0", "10m"},
		{"LOG_LEVEL", "loud", "debug"},
		{"LOG_FORMAT", "yaml", "json"},
	} {
		_, err := load(t, "CLEANUP_"+c.name+"="+c.value)
		prefix := fmt.Sprintf("CLEANUP_%s=%q: ", c.name, c.value)
		if err == nil || !strings.HasPrefix(err.Error(), prefix) || !strings.Contains(err.Error(), c.fix) {
			t.Errorf("%sgave %v, want %q in it", prefix, err, c.fix)
		}
	}
}

func TestABadURLIsNotRepeated(t *testing.T) {
	for _, url := range []string{
		"me:secret@host", "http://me:secret@host:x", "http://me:1/secret@host", "http://host?token=secret",
		"ftp://secret",
	} {
		_, err := load(t, "CLEANUP_PUSHGATEWAY_URL="+url)
		repeated := err != nil && strings.Contains(err.Error(), "secret")
		if err == nil || repeated || !strings.Contains(err.Error(), "CLEANUP_PUSHGATEWAY_URL") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestAnUnknownEnvironmentVariableIsRefused(t *testing.T) {
	for typed, meant := range map[string]string{
		"CLEANUP_EXCLUDE_NAMESPACE":  "CLEANUP_EXCLUDE_NAMESPACES",
		"cleanup_exclude_namespaces": "CLEANUP_EXCLUDE_NAMESPACES",
		"CLEANUP_NAMESPACE":          "CLEANUP_NAMESPACES",
		"CLEANUP_DRYRUN":             "CLEANUP_DRY_RUN",
		"CLEANUP_POD_FAILED_TTL":     "CLEANUP_PODS_FAILED_TTL",
	} {
		_, err := load(t, typed+"=prod")
		if err == nil || !strings.Contains(err.Error(), typed) || !strings.Contains(err.Error(), meant+"?") {
			t.Errorf("%s gave %v", typed, err)
		}
	}
}

func TestOnlyWhatIsNearIsSuggested(t *testing.T) {
	for _, typed := range []string{
		"CLEANUP_CONTEXT", "CLEANUP_PORT", "CLEANUP_KUBECONFIG", "CLEANUP_SERVICE_HOST", "CLEANUP_",
	} {
		if _, err := load(t, typed+"=x"); err == nil || strings.Contains(err.Error(), "did you mean") {
			t.Errorf("%s gave %v", typed, err)
		}
	}
}

func TestTwoSetsOfValuesLeaveEachOtherAndTheEnvironmentAlone(t *testing.T) {
	t.Setenv("CLEANUP_BURST", "7")
	first, firstErr := Values{Rate: Value{Text: "1"}}.Load()
	second, secondErr := Values{Burst: Value{Text: "2"}}.Load()
	if firstErr != nil || secondErr != nil || first.Burst != 50 || second.Rate != 50 || second.Burst != 2 {
		t.Errorf("%+v, %v\n%+v, %v", first, firstErr, second, secondErr)
	}
	if os.Getenv("CLEANUP_BURST") != "7" || os.Getenv("CLEANUP_RATE") != "" {
		t.Error("the environment was changed")
	}
}
