//go:build cluster

package chart

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pod-cleanup/internal/e2e"
)

func TestValuesReachTheBinaryAsTyped(t *testing.T) {
	h := newHelm(t)
	for values, want := range map[string]string{
		"maxObjects: 1000000":         "CLEANUP_MAX_OBJECTS=1000000",
		"pushgateway: {job: $(HOME)}": "CLEANUP_PUSHGATEWAY_JOB=$$(HOME)",
		"rate: '60'":                  "CLEANUP_RATE=60",
		"podFieldSelector: 'status.phase != failed, spec.nodeName=,'": "CLEANUP_POD_FIELD_SELECTOR=" +
			"status.phase != failed, spec.nodeName=,",
		"namespaceSelector: '!a.io/b, c,d == e,'": "CLEANUP_NAMESPACE_SELECTOR=!a.io/b, c,d == e,",
		"rate: 0.5":                                 "CLEANUP_RATE=0.5",
		"pods: {failedTTL: 0}":                      "CLEANUP_PODS_FAILED_TTL=0",
		"jobs: {failedTTL: ' 7D '}":                 "CLEANUP_JOBS_FAILED_TTL=7D",
		"dryRun: false":                             "CLEANUP_DRY_RUN=false",
		"namespaces: ' Prod, ci-*,prod,'":           "CLEANUP_NAMESPACES=prod,ci-*",
		"excludeNamespaces: [a, ' b,']":             "CLEANUP_EXCLUDE_NAMESPACES=a,b",
		"{rbac: {namespaced: true}, namespaces: }":  "CLEANUP_NAMESPACES=ops",
		"labelSelector: \"a in (b,\\n c)\"":         "CLEANUP_LABEL_SELECTOR=a in (b,\n c)",
		"activeDeadlineSeconds: 3000000":            "CLEANUP_TIMEOUT=2000000s",
		"{}":                                        "GOMEMLIMIT=75MiB",
		"resources: {limits: {memory: 1.5Gi}}":      "GOMEMLIMIT=1152MiB",
		"resources: {limits: {memory: 500M}}":       "GOMEMLIMIT=357MiB",
		"resources: {limits: {memory: 209715200}}":  "GOMEMLIMIT=150MiB",
		"extraEnv: [{name: GOMEMLIMIT, value: 1B}]": "GOMEMLIMIT=1B",
	} {
		env := environment(h.render("--values", e2e.WriteFile(t, "values.yaml", values)).pod())
		name, _, _ := strings.Cut(want, "=")
		got := slices.DeleteFunc(env, func(v string) bool { return !strings.HasPrefix(v, name+"=") })
		e2e.SameNames(t, values, got, want)
	}
	r := h.render("--set=resources=null,ttlSecondsAfterFinished=0,failedJobsHistoryLimit=0,nodeSelector.spot=true")
	spec := r.cronJob.Spec
	keptZeros := *spec.FailedJobsHistoryLimit == 0 && *spec.JobTemplate.Spec.TTLSecondsAfterFinished == 0
	asTyped := keptZeros && r.pod().NodeSelector["spot"] == "true"
	if !asTyped || strings.Contains(r.text, "GOMEMLIMIT") {
		t.Errorf("rendered:\n%s", r.text)
	}
}

// Helm drops the default of a value that has nothing after it.
func TestAnEmptyValueMeansItsDefault(t *testing.T) {
	h := newHelm(t)
	standard := h.render()
	for _, values := range []string{
		"schedule:\nrbac:\nimage:\nserviceAccount:\nactiveDeadlineSeconds:\nconcurrencyPolicy:\nglobal:",
		"{schedule: ' ', rbac: {create: , namespaced: }, image: {repository: ''}, serviceAccount: {create: }}",
	} {
		if got := h.render("--values", e2e.WriteFile(t, "values.yaml", values)); got.text != standard.text {
			t.Errorf("%q gave:\n%s", values, got.text)
		}
	}
	// The binary has the defaults of the settings.
	inGroup := regexp.MustCompile(`^CLEANUP_(PODS|JOBS|LOG|PUSHGATEWAY)_`).MatchString
	r := h.render("--values", e2e.WriteFile(t, "values.yaml", "pods:\njobs:\nlog:\npushgateway:\n"))
	e2e.SameNames(t, "environment", environment(r.pod()), slices.DeleteFunc(environment(standard.pod()), inGroup)...)
}

func TestBadValuesFailTheInstallAndSayWhatIsValid(t *testing.T) {
	h := newHelm(t)
	for values, want := range map[string]string{
		"excludeNamespace: [prod]":                           "'excludeNamespace' not allowed",
		"pods: {failedTtl: 1h}":                              "'failedTtl' not allowed",
		"concurrencyPolicy: skip":                            "Replace, Forbid or Allow",
		"schedule: daily":                                    "five cron fields",
		"schedule: TZ=UTC 0 6 * * *":                         "timeZone",
		"schedule: 0 24 * * *":                               "hours from 0 to 23",
		"schedule: 0 6 * * 7":                                "weekdays",
		"namespaces: ['']":                                   "not empty",
		"namespaces: ''":                                     "[] for all namespaces",
		"excludeNamespaces: ''":                              "unset shell variable",
		"excludeNamespaces: [null, null, staging]":           "--reuse-values",
		"excludeNamespaces:\n- a\n- !prod\n":                 "unquoted !word",
		"overrides: [null, {name: a, causes: [b]}]":          "--reuse-values",
		"overrides: [{name: a, causes: [null, b]}]":          "--reuse-values",
		"tolerations: [null, {key: a}]":                      "--reuse-values",
		"labelSelector: {team: data}":                        "as text",
		"{quotaHeadroom: 10, jobs: }":                        "0 until jobs.succeededTTL",
		"dashboard: {enabled: true}":                         "without a pushgateway.url",
		"image: {tag: v1.33.0}":                              "version of kubectl",
		"image: {tag: ' 1.30.4-debian-12'}":                  "version of kubectl",
		"image: {tag: 1.31}":                                 "remove image",
		"image: {tag: 'v1.33.0@sha256:0'}":                   "version of kubectl",
		"extraObjects: [{kind: NetworkPolicy}]":              "apiVersion",
		"extraVolumeMounts: [{name: a}]":                     "mountPath",
		"dryRun:":                                            "expected true or false",
		"serviceAccount: {create: false}":                    "the name of an account",
		"resources: {limits: {memory: 1m}}":                  "such as 100Mi",
		"image: {repository: a.io/kubectl}":                  "remove image",
		"extraEnv: [{name: CLEANUP_DRY_RUN}]":                "set its chart value",
		"{rbac: {namespaced: true}, namespaces: [a, ci-*]}":  "plain names",
		"{rbac: {namespaced: true}, namespaceSelector: a=b}": "empty with rbac.namespaced",
	} {
		if refusal := h.refusal(values); !strings.Contains(refusal, want) {
			t.Errorf("%s gave %q, want %q in it", values, refusal, want)
		}
	}
	for _, schedule := range []string{"@daily", " 0 6 * * MON-FRI ", "*/5 0-6/2,23 1,31 Jan,12 ?"} {
		if got := h.render("--set-literal=schedule=" + schedule).cronJob.Spec.Schedule; got != strings.TrimSpace(schedule) {
			t.Errorf("schedule %q became %q", schedule, got)
		}
	}
}

func TestEnabledFalseRendersNothing(t *testing.T) {
	h := newHelm(t)
	const everything = `
enabled: false
rbac: {viewers: [a]}
pushgateway: {url: "http://pushgateway"}
dashboard: {enabled: true}
prometheusRule: {enabled: true}
extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]`
	if text := strings.TrimSpace(h.renderValues(everything).text); text != "" {
		t.Errorf("rendered:\n%s", text)
	}
}

func TestAnOverrideMayMatchByCausesAlone(t *testing.T) {
	h := newHelm(t)
	for _, causes := range []string{`["OOMKilled"]`, `"OOMKilled, Evicted"`} {
		entries := `[{"causes":` + causes + `,"name":"oom","pods":{"failedTTL":"7d"}}]`
		env := environment(h.renderValues("overrides: " + entries).pod())
		e2e.Contains(t, strings.Join(env, "\n"), "CLEANUP_OVERRIDES="+entries)
	}
	for _, causes := range []string{"[137]", "{OOMKilled: true}", "'[OOMKilled]'"} {
		e2e.Contains(t, h.refusal("overrides: [{name: oom, causes: "+causes+"}]"), "words such as OOMKilled")
	}
}

func TestAReleaseHasOnlyThePermissionsThatItsSettingsUse(t *testing.T) {
	h := newHelm(t)
	const both = " pods[list delete] jobs[list delete]"
	for set, want := range map[string][]string{
		"suspend=false":                                   {"/ namespaces[list]" + both},
		"dryRun=true":                                     {"/ namespaces[list] pods[list] jobs[list]"},
		"namespaces={a,b}":                                {"/ namespaces[get a b]" + both},
		"namespaces={a,b*}":                               {"/ namespaces[list]" + both},
		"namespaces={a},namespaceSelector=x":              {"/ namespaces[list]" + both},
		"rbac.namespaced=true":                            {"/ops namespaces[get ops]" + both},
		"quotaHeadroom=10,jobs.failedTTL=1d":              {"/ namespaces[list]" + both + " resourcequotas[list]"},
		"finishedOwners={TaskRun.tekton.dev},dryRun=true": {"/ namespaces[list] pods[list] jobs[list] taskruns[get]"},
		"dryRun=F":                                        {"/ namespaces[list]" + both},
		"dryRun=1":                                        {"/ namespaces[list] pods[list] jobs[list]"},
		"rbac.create=false":                               nil,
		"history.enabled=true,rbac.create=false":          nil,
		"history.enabled=null": {
			"/ namespaces[list]" + both, "/ops configmaps[get update r-pod-cleanup-history]",
		},
		"history.enabled=true,dryRun=true": {
			"/ namespaces[list] pods[list] jobs[list]", "/ops configmaps[get r-pod-cleanup-history]",
		},
		"rbac.namespaced=true,namespaces={a,B,a,c1},excludeNamespaces={[!a]1}": {
			"/a namespaces[get a]" + both, "/b namespaces[get b]" + both,
		},
	} {
		var got []string
		for _, role := range h.render("--set=history.enabled=false", "--set", set).roles {
			text := "/" + role.Namespace
			for _, rule := range role.Rules {
				text += fmt.Sprint(" ", strings.Join(rule.Resources, "+"), slices.Concat(rule.Verbs, rule.ResourceNames))
			}
			got = append(got, text)
		}
		e2e.SameNames(t, set, got, want...)
	}
}

func TestATagOfOnesOwnBuildInstalls(t *testing.T) {
	h := newHelm(t)
	digest := "sha256:" + strings.Repeat("0", 64)
	for set, want := range map[string]string{
		"image.tag=v1.1.0-patched":                          "localhost/pod-cleanup:v1.1.0-patched",
		"image.tag=20260301":                                "localhost/pod-cleanup:20260301",
		"image.tag=v1.33.0,image.repository=a.example/mine": "a.example/mine:v1.33.0",
		"image.tag=v1.33.0,image.digest=" + digest:          "localhost/pod-cleanup:v1.33.0@" + digest,
		"image.tag=v1.33.0,image.pullPolicy=Never":          "localhost/pod-cleanup:v1.33.0",
	} {
		if got := h.render("--set", set).pod().Containers[0].Image; got != want {
			t.Errorf("%s gave %s", set, got)
		}
	}
}

func TestARepositoryHasNoTagOrDigest(t *testing.T) {
	h := newHelm(t)
	digest := "@sha256:" + strings.Repeat("0", 64)
	for _, repository := range []string{
		"a.example/app:1.3.0", "a.example:5000/app:1.3.0", "app:1", "a.example/app" + digest, "a.example/app@sha256",
		"a.example/app:1.3.0/", "a.example/app/", "a.example/app ", "a.example/App", "https://a.example/app",
	} {
		e2e.Contains(t, h.refusal("image: {repository: '"+repository+"'}"), "with no tag or digest")
	}
	for _, repository := range []string{"app", "a.example:5000/team/my_app", "localhost:5000/app", "[fd00::1]:5000/app"} {
		image := h.renderValues("image: {tag: x, repository: '" + repository + "'}").pod().Containers[0].Image
		e2e.SameNames(t, "the image", []string{image}, repository+":x")
	}
}

func TestAnExtraObjectStaysAsItIsWritten(t *testing.T) {
	h := newHelm(t)
	values := `extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {text: "{{ $labels.job }}"}}]`
	e2e.Contains(t, h.render("--values", e2e.WriteFile(t, "values.yaml", values)).text, "text: '{{ $labels.job }}'")
}

func TestThePreviewIsADryRunWithTheReleasesSettings(t *testing.T) {
	h := newHelm(t)
	r := h.render("--set=pods.failedTTL=3d,namespaces={a}")
	asPreview := strings.NewReplacer("DRY_RUN=false", "DRY_RUN=true")
	want := strings.Split(asPreview.Replace(strings.Join(environment(r.pod()), "\n")), "\n")
	e2e.SameNames(t, "environment", environment(r.preview.Spec), append(want, "POD_CLEANUP_RELEASE=ops/r-pod-cleanup")...)
	e2e.SameNames(t, "arguments", r.preview.Spec.Containers[0].Args, "overview", "--defaults")
}

func TestNamesFitAndDiffer(t *testing.T) {
	h := newHelm(t)
	long := strings.Repeat("x", 52)
	a, b := h.renderAs(long+"a", e2e.Chart).cronJob.Name, h.renderAs(long+"b", e2e.Chart).cronJob.Name
	if len(a) > 52 || a == b {
		t.Errorf("CronJobs: %s and %s", a, b)
	}
	if name := h.render().roles[0].Name; name == h.render("--namespace=other").roles[0].Name {
		t.Errorf("two releases share the ClusterRole %s", name)
	}
	if first := h.render().text; first != h.render().text {
		t.Error("two renderings differ")
	}
}

func TestTheChartWorksPackagedAndAsADependency(t *testing.T) {
	h := newHelm(t)
	parent := filepath.Dir(e2e.WriteFile(t, "Chart.yaml",
		"{apiVersion: v2, name: platform, version: 0.1.0, "+
			"dependencies: [{name: pod-cleanup, version: '~1', condition: pod-cleanup.enabled}]}"))
	// The version is as Flux writes it.
	h.Do("helm", "package", e2e.Chart, "--version=1.2.3+0123abcd", "--destination", parent+"/charts")
	readme := h.Do("helm", "show", "readme", parent+"/charts/pod-cleanup-1.2.3+0123abcd.tgz")
	e2e.Contains(t, readme, "| `pods.failedTTL` | `\"24h\"` |")
	r := h.renderAs("platform", parent, "--set=global.region=eu,pod-cleanup.enabled=true,pod-cleanup.schedule=@daily")
	hasParentsValues := r.cronJob.Name == "platform-pod-cleanup" && r.cronJob.Spec.Schedule == "@daily"
	if !hasParentsValues || r.cronJob.Labels["helm.sh/chart"] != "pod-cleanup-1.2.3_0123abcd" {
		t.Errorf("rendered:\n%s", r.text)
	}
}
