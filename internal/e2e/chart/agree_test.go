//go:build cluster

package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/e2e"
)

// typed is one setting, as a person would write it in values.yaml and in an environment variable.
type typed struct {
	value, yaml, variable string
	suggestion            string // a part of Helm's refusal, or else good or onlyTheBinary
}

const (
	good = ""
	// onlyTheBinary marks a bad value that installs. docs/settings.md names each kind.
	onlyTheBinary = "only the binary refuses it"
)

var goodAndBad = []typed{
	{"dryRun", `"False"`, "False", good},
	{"dryRun", `1`, "1", good},
	{"dryRun", `maybe`, "maybe", "true or false"},
	{"namespaces", `[Prod, " ci-*", "team-[a-c]"]`, "Prod, ci-*,team-[a-c]", good},
	{"namespaces", `["team-[z-a]"]`, "team-[z-a]", onlyTheBinary},
	{"namespaces", `","`, ",", "some names"},
	{"excludeNamespaces", `",a,"`, ",a,", good},
	{"excludeNamespaces", `["a[b-]"]`, "a[b-]", onlyTheBinary},
	{"excludeNamespaces", `["prod;dev"]`, "prod;dev", "names or globs"},
	{"excludeNamespaces", `"prod dev"`, "prod dev", "names or globs"},
	{"excludeNamespaces", `[prod-]`, "prod-", onlyTheBinary},
	{"excludeNamespaces", `"[prod]"`, "[prod]", "without quotes"},
	{"excludeNamespaces", strings.Repeat("x", 63), strings.Repeat("x", 63), good},
	{"excludeNamespaces", strings.Repeat("x", 64), strings.Repeat("x", 64), "names or globs"},
	{"owners", `[cronjob.BATCH, Node]`, "cronjob.BATCH,Node", good},
	{"owners", `[CronJob]`, "CronJob", "Kind.group"},
	{"owners", `[Job.-batch]`, "Job.-batch", onlyTheBinary},
	{"finishedOwners", `["taskrun.Tekton.dev,"]`, "taskrun.Tekton.dev,", good},
	{"finishedOwners", `[Secret]`, "Secret", "Kind.group"},
	{"finishedOwners", `[Secret.]`, "Secret.", "Kind.group"},
	{"finishedOwners", `["*.apps"]`, "*.apps", "Kind.group"},
	{"pods.pendingTTL", `5m`, "5m", good},
	{"pods.pendingTTL", `0`, "0", "5m or more"},
	{"jobs.pendingTTL", `4m59s`, "4m59s", onlyTheBinary},
	{"maxTTL", `7`, "7", "with a unit"},
	{"overrides", `ci`, "ci", "a list of entries"},
	{"labelSelector", `"tier>3, a.io/b notin (c, d),"`, "tier>3, a.io/b notin (c, d),", good},
	{"labelSelector", `tier>db`, "tier>db", onlyTheBinary},
	{"labelSelector", `a=b c=d`, "a=b c=d", onlyTheBinary},
	{"labelSelector", `","`, ",", onlyTheBinary},
	{"namespaceSelector", `a/b/c=d`, "a/b/c=d", onlyTheBinary},
	{"podFieldSelector", `",Status.Phase = failed"`, ",Status.Phase = failed", good},
	{"podFieldSelector", `status.reason=Evicted`, "status.reason=Evicted", onlyTheBinary},
	{"podFieldSelector", `status.phase=Completed`, "status.phase=Completed", onlyTheBinary},
	{"pods.threshold", `"500"`, "500", good},
	{"pods.threshold", `""`, "", good},
	{"pods.threshold", `"2147483648"`, "2147483648", onlyTheBinary},
	{"pods.threshold", `-1`, "-1", "from 0 to 2147483647"},
	{"pods.failedTTL", `15000w`, "15000w", good},
	{"pods.failedTTL", `16000w`, "16000w", onlyTheBinary},
	{"pods.failedTTL", `3600`, "3600", "with a unit"},
	{"pods.failedTTL", `6M`, "6M", "could mean months"},
	{"jobs.failedTTL", `" 1H 30M"`, " 1H 30M", good},
	{"jobs.failedTTL", `-1h`, "-1h", "with a unit"},
	{"quotaHeadroom", `"0 %"`, "0 %", good},
	{"quotaHeadroom", `10`, "10", "0 until jobs.succeededTTL"},
	{"quotaHeadroom", `101`, "101", "from 0 to 100"},
	{"rate", `"1e3"`, "1e3", good},
	{"rate", `0`, "0", "above 0"},
	{"rate", `"0"`, "0", onlyTheBinary},
	{"burst", `" 010 "`, " 010 ", good},
	{"burst", `"0"`, "0", "from 1 to"},
	{"pageSize", `2.5`, "2.5", "from 1 to"},
	{"maxObjects", `1000000`, "1000000", good},
	{"spool.sizeLimit", `" 1.5Gi"`, " 1.5Gi", good},
	{"spool.sizeLimit", `0`, "0", good},
	{"spool.sizeLimit", `512`, "512", "1Mi or more"},
	{"spool.sizeLimit", `512MB`, "512MB", "1Mi or more"},
	{"spool.sizeLimit", `512m`, "512m", onlyTheBinary},
	{"log.level", `Warning`, "Warning", good},
	{"log.level", `loud`, "loud", "debug, info"},
	{"log.format", `yaml`, "yaml", "text or json"},
	{"pushgateway.url", `"http://me:a%2Fb@127.0.0.1:1/x"`, "http://me:a%2Fb@127.0.0.1:1/x", good},
	{"pushgateway.url", `"http://me:a/b@127.0.0.1"`, "http://me:a/b@127.0.0.1", onlyTheBinary},
	{"pushgateway.url", `"pushgateway:9091"`, "pushgateway:9091", "a URL"},
	{"pushgateway.job", `"équipe: {a}"`, "équipe: {a}", good},
	{"pushgateway.job", `7`, "7", good},
}

func (c typed) valuesFile() string {
	if group, key, nested := strings.Cut(c.value, "."); nested {
		return fmt.Sprintf("%s: {%s: %s}", group, key, c.yaml)
	}
	return c.value + ": " + c.yaml
}

func (c typed) variableName() string {
	variables := config.Variables()
	i := slices.IndexFunc(variables, func(v config.Variable) bool { return string(v.Key) == c.value })
	return variables[i].Name
}

func (c typed) environment() []string { return []string{c.variableName() + "=" + c.variable} }

// The chart accepts every value that the binary accepts. "explain" reads the same settings as a run, and changes
// nothing.
func TestHelmAndTheBinaryAgreeOnWhatIsGood(t *testing.T) {
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	for _, c := range goodAndBad {
		t.Log(c.valuesFile())
		direct := w.StartWith(c.environment(), "explain", w.NS)
		switch c.suggestion {
		case good:
			direct.Exits(0)
			w.StartWith(environment(h.renderValues(c.valuesFile()).pod()), "explain", w.NS).Exits(0)
		case onlyTheBinary:
			direct.Exits(2)
			wantRefusedOnceInstalled(w, h.renderValues(c.valuesFile()), c.variableName())
		default:
			direct.Exits(2)
			e2e.Contains(t, h.refusal(c.valuesFile()), c.suggestion)
		}
	}
}

// wantRefusedOnceInstalled checks that a run and helm test both fail. A template that tidied the value would hide it.
func wantRefusedOnceInstalled(w *e2e.World, r rendering, message string) {
	w.T.Helper()
	for _, pod := range []corev1.PodSpec{r.pod(), r.preview.Spec} {
		refused := w.StartWith(environment(pod), "explain", w.NS).Exits(2)
		e2e.Contains(w.T, refused.Stderr.String(), message)
	}
}
