//go:build cluster

package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/e2e"
)

// typed is one setting, as a person would write it in values.yaml and in a variable.
type typed struct {
	value, yaml, variable string
	cure                  string // a part of Helm's refusal. Empty: the value is good.
}

var goodAndBad = []typed{
	{"dryRun", `"False"`, "False", ""},
	{"dryRun", `1`, "1", ""},
	{"dryRun", `maybe`, "maybe", "true or false"},
	{"namespaces", `[Prod, " ci-*", "team-[a-c]"]`, "Prod, ci-*,team-[a-c]", ""},
	{"namespaces", `["team-[z-a]"]`, "team-[z-a]", "ranges run upwards"},
	{"namespaces", `","`, ",", "some names"},
	{"excludeNamespaces", `",a,"`, ",a,", ""},
	{"excludeNamespaces", `["a[b-]"]`, "a[b-]", "names or globs"},
	{"excludeNamespaces", `["prod;dev"]`, "prod;dev", "names or globs"},
	{"excludeNamespaces", `"[prod]"`, "[prod]", "without quotes"},
	{"excludeNamespaces", strings.Repeat("x", 63), strings.Repeat("x", 63), ""},
	{"excludeNamespaces", strings.Repeat("x", 64), strings.Repeat("x", 64), "names or globs"},
	{"owners", `[cronjob.BATCH, Node]`, "cronjob.BATCH,Node", ""},
	{"owners", `[CronJob]`, "CronJob", "Kind.group"},
	{"finishedOwners", `[taskrun.Tekton.dev, ""]`, "taskrun.Tekton.dev,", ""},
	{"finishedOwners", `[Secret]`, "Secret", "Kind.group"},
	{"pods.pendingTTL", `5m`, "5m", ""},
	{"pods.pendingTTL", `0`, "0", "5m or more"},
	{"jobs.pendingTTL", `4m59s`, "4m59s", "5m or more"},
	{"maxTTL", `7`, "7", "with a unit"},
	{"overrides", `ci`, "ci", "a list of entries"},
	{"labelSelector", `"tier>3, a.io/b notin (c, d),"`, "tier>3, a.io/b notin (c, d),", ""},
	{"labelSelector", `tier>db`, "tier>db", "a label selector as text"},
	{"labelSelector", `a=b c=d`, "a=b c=d", "a label selector as text"},
	{"namespaceSelector", `a/b/c=d`, "a/b/c=d", "a label selector as text"},
	{"podFieldSelector", `",Status.Phase = failed"`, ",Status.Phase = failed", ""},
	{"podFieldSelector", `status.reason=Evicted`, "status.reason=Evicted", "that kubectl takes"},
	{"podFieldSelector", `status.phase=Completed`, "status.phase=Completed", "that kubectl takes"},
	{"pods.threshold", `"500"`, "500", ""},
	{"pods.threshold", `""`, "", ""},
	{"pods.threshold", `"2147483648"`, "2147483648", "from 0 to 2147483647"},
	{"pods.threshold", `-1`, "-1", "from 0 to 2147483647"},
	{"pods.failedTTL", `15000w`, "15000w", ""},
	{"pods.failedTTL", `16000w`, "16000w", "under 290 years"},
	{"pods.failedTTL", `3600`, "3600", "with a unit"},
	{"pods.failedTTL", `6M`, "6M", "could mean months"},
	{"jobs.failedTTL", `" 1H 30M"`, " 1H 30M", ""},
	{"jobs.failedTTL", `-1h`, "-1h", "with a unit"},
	{"quotaHeadroom", `"0 %"`, "0 %", ""},
	{"quotaHeadroom", `10`, "10", "0 until jobs.succeededTTL"},
	{"quotaHeadroom", `101`, "101", "from 0 to 100"},
	{"rate", `"1e3"`, "1e3", ""},
	{"rate", `0`, "0", "above 0"},
	{"burst", `" 010 "`, " 010 ", ""},
	{"burst", `"0"`, "0", "from 1 to"},
	{"pageSize", `2.5`, "2.5", "from 1 to"},
	{"maxObjects", `1000000`, "1000000", ""},
	{"log.level", `Warning`, "Warning", ""},
	{"log.level", `loud`, "loud", "debug, info"},
	{"log.format", `yaml`, "yaml", "text or json"},
	{"pushgateway.url", `"http://me:a%2Fb@127.0.0.1:1/x"`, "http://me:a%2Fb@127.0.0.1:1/x", ""},
	{"pushgateway.url", `"http://me:a/b@127.0.0.1"`, "http://me:a/b@127.0.0.1", "percent-encoded"},
	{"pushgateway.url", `"pushgateway:9091"`, "pushgateway:9091", "a URL"},
	{"pushgateway.job", `"équipe: {a}"`, "équipe: {a}", ""},
	{"pushgateway.job", `7`, "7", ""},
}

func (c typed) valuesFile() string {
	if group, key, nested := strings.Cut(c.value, "."); nested {
		return fmt.Sprintf("%s: {%s: %s}", group, key, c.yaml)
	}
	return c.value + ": " + c.yaml
}

func (c typed) environment() []string {
	variables := config.Variables()
	i := slices.IndexFunc(variables, func(v config.Variable) bool { return v.ChartValue == c.value })
	return []string{variables[i].Name + "=" + c.variable}
}

// explain reads the same settings as a run, and changes nothing.
func TestHelmAndTheBinaryAgreeOnWhatIsGood(t *testing.T) {
	withEachHelm(t, func(t *testing.T, h helm) {
		w := e2e.WorldIn(t, e2e.Shared)
		for _, c := range goodAndBad {
			t.Log(c.valuesFile())
			if c.cure != "" {
				w.StartWith(c.environment(), "explain", w.NS).Exits(2)
				e2e.Contains(t, h.refusal(c.valuesFile()), c.cure)
				continue
			}
			w.StartWith(c.environment(), "explain", w.NS).Exits(0)
			installed := h.render("--values", e2e.WriteFile(t, "values.yaml", c.valuesFile())).pod()
			w.StartWith(environment(installed), "explain", w.NS).Exits(0)
		}
	})
}
