//go:build cluster

package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

type diffAnswer struct {
	Settings []struct{ Name, From, To string }
	Objects  []struct {
		Kind, Namespace, Name, Change string
		From, To                      struct {
			Reason string
			Due    time.Time
		}
	}
	Complete bool
}

func (d diffAnswer) moving(change string) (names []string) {
	for _, o := range d.Objects {
		if o.Change == change {
			names = append(names, o.Namespace+"/"+o.Kind+"/"+o.Name)
		}
	}
	return names
}

// diffOf pipes the manifests into diff.
func diffOf(w *e2e.World, manifests string, flags ...string) *e2e.Process {
	p := w.Prepare(nil, append([]string{"diff", "-f", "-"}, flags...)...)
	p.Cmd.Stdin = strings.NewReader(manifests)
	e2e.Check(w.T, p.Cmd.Start())
	return p
}

// chartIn runs helm on the world's release, with the text of a values file.
func chartIn(w *e2e.World, values string, command ...string) string {
	file := e2e.WriteFile(w.T, "values.yaml", values)
	args := slices.Concat(command, []string{w.Prefix + "pod-cleanup", e2e.Chart, "--namespace", w.NS, "--values", file})
	return e2e.Shell{T: w.T, Kubeconfig: w.Kubeconfig}.Do("helm", args...)
}

func TestDiffShowsSettingsAndWhatMovesInOneRead(t *testing.T) {
	w := e2e.NewWorld(t)
	scope, web := "namespaces: ["+w.NS+"]\n", f.ReplicaSet(w.NS, "web")
	w.Have(web)
	w.Have(
		f.Pod(w.NS, "goes", f.Crashed, f.Ago(3*time.Hour), f.OwnedBy(web)),
		f.Pod(w.NS, "sooner", f.Crashed, f.Ago(time.Minute)),
		f.Pod(w.NS, "stays", f.Completed, f.Ago(2*time.Hour)),
		f.Pod(w.NS, "later", f.Completed, f.Ago(time.Minute)),
		f.Pod(w.NS, "same", f.Evicted, f.Ago(f.Day)),
	)
	chartIn(w, scope+"pods: {disruptedTTL: 60m}", "install")
	const changed = "pods: {failedTTL: 2h, succeededTTL: never, disruptedTTL: 1h}\ndryRun: true\nsuspend: true\n"
	manifests := chartIn(w, scope+changed+"pushgateway: {url: 'http://u:secret@gateway'}", "template")

	d := e2e.ParseJSON[diffAnswer](t, diffOf(w, manifests, "-o", "json").Exits(0).Stdout.String())

	const want = "[{dryRun false true} {pods.succeededTTL 1h never} {pods.failedTTL 24h 2h} " +
		"{pushgateway.url  (another)} {suspend false true}]"
	if got := fmt.Sprint(d.Settings); got != want {
		t.Errorf("the settings are %s", got)
	}
	for _, o := range d.Objects {
		if o.Change != o.Name || (o.Name == "sooner" && o.From.Due.Sub(o.To.Due) != 22*time.Hour) {
			t.Errorf("%+v", o)
		}
	}
	if requests := w.Sent(); len(d.Objects) != 4 || len(requests) != 4 { // the CronJob, the namespace, pods and Jobs
		t.Errorf("%d objects took %v", len(d.Objects), requests)
	}
	table := strings.Join(strings.Fields(diffOf(w, manifests).Exits(0).Stdout.String()), " ")
	e2e.Contains(t, table, "pods.failedTTL 24h 2h", w.NS+" 1 1 1 1")

	release := w.NS + "/" + w.Prefix + "pod-cleanup"
	byFlag := w.StartWith(nil, "diff", "--from-cronjob", release, "--pods-failed-ttl", "2h", "-n", w.NS, "-o", "json")
	d = e2e.ParseJSON[diffAnswer](t, byFlag.Exits(0).Stdout.String())
	e2e.SameNames(t, "with a flag", append(d.moving("goes"), d.moving("sooner")...), w.NS+"/Pod/goes", w.NS+"/Pod/sooner")
}

func asUTF16(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestDiffAcceptsManifestsInEachCommonFormat(t *testing.T) {
	w := e2e.NewWorld(t)
	sh, release := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Prefix+"pod-cleanup"
	values := "namespaces: [" + w.NS + "]\npods: {failedTTL: 7d}\n"
	rendered := chartIn(w, values, "template")
	e2e.Contains(t, diffOf(w, rendered).Exits(0).Stdout.String(), "delete nothing")
	chartIn(w, values, "install")
	w.Have(f.CronJob(w.NS, "backup"))
	sh.Do("kubectl", "set", "env", "cronjob/backup", "-n", w.NS, "CLEANUP_DAYS=7", "CLEANUP_DRY_RUN=no")
	get := func(args ...string) string {
		return sh.Do("kubectl", append([]string{"get", "cronjob", "-n", w.NS}, args...)...)
	}

	for name, manifests := range map[string]string{
		"helm get manifest": sh.Do("helm", "get", "manifest", release, "-n", w.NS),
		"one in YAML":       get(release, "-o", "yaml"),
		"a List in YAML":    get("-o", "yaml"),
		"a List in JSON":    get("-o", "json"),
		"two in JSON":       get("backup", "-o", "json") + get(release, "-o", "json"),
		"a CronJobList":     sh.Do("kubectl", "get", "--raw", "/apis/batch/v1/namespaces/"+w.NS+"/cronjobs"),
		"empty documents":   "Pulled: a/b:1\n---\n# nothing\n---\n---\n" + rendered + "\n---\n" + get("backup", "-o", "yaml"),
		"CRLF and a BOM":    "\ufeff" + strings.ReplaceAll(rendered, "\n", "\r\n"),
		"JSON with a BOM":   "\ufeff" + get("-o", "json"),
		"UTF-16":            asUTF16(rendered),
	} {
		t.Log(name)
		e2e.Contains(t, diffOf(w, manifests).Exits(0).Stdout.String(), "No setting", "alike")
	}
	w.StartWith(nil, "diff", "-f", e2e.WriteFile(t, "manifests.yaml", rendered)).Exits(0)

	aliasBomb := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 900) + "]"
	sent := len(w.Sent())
	for want, manifests := range map[string]string{
		"values file":                        values,
		"and is empty":                       "\n# nothing\n",
		"no CronJob of pod-cleanup:":         get("backup", "-o", "yaml"),
		"2 CronJobs":                         rendered + "\n---\n" + rendered,
		"YAML or JSON":                       "kind: [",
		"aliases":                            aliasBomb,
		"more than 64 MiB":                   strings.Repeat("#", 64<<20+1),
		`CLEANUP_LABEL_SELECTOR="a in (b": `: chartIn(w, values+"labelSelector: a in (b", "template"),
	} {
		e2e.Contains(t, diffOf(w, manifests).Exits(2).Stderr.String(), want)
	}
	if len(w.Sent()) > sent {
		t.Errorf("bad input cost the requests %v", w.Sent()[sent:])
	}
}

func TestDiffGivesNoFalseAllClear(t *testing.T) {
	w := e2e.NewWorld(t)
	team := w.Namespace("team")
	w.Have(e2e.DuePod(team, "p"))
	scope := "namespaces: ['" + w.Prefix + "*']\n"
	chartIn(w, scope+"dryRun: true", "install")
	manifests := chartIn(w, scope, "template")
	says := func(flags ...string) string {
		return strings.Join(strings.Fields(diffOf(w, manifests, flags...).Exits(0).Stdout.String()), " ")
	}

	e2e.Contains(t, says(), "deletes more", "1 object due")
	e2e.Contains(t, says("-n", w.NS), "other namespaces")
	e2e.Contains(t, diffOf(w, manifests, "-n", "typo").Exits(1).Stderr.String(), "-n matches no namespace")

	sh, release := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, "cronjob/"+w.Prefix+"pod-cleanup"
	sh.Do("kubectl", "set", "env", release, "-n", w.NS, "CLEANUP_PODS_PENDING_TTL=1m")
	e2e.Contains(t, says(), "refuses", "pods.pendingTTL 1m never", team+" 1 0 0 0")

	sh.Do("kubectl", "set", "env", release, "-n", w.NS, "CLEANUP_PODS_PENDING_TTL=$(NAME)")
	e2e.Contains(t, diffOf(w, manifests).Exits(2).Stderr.String(), "another variable")

	sh.Do("kubectl", "set", "env", release, "-n", w.NS, "CLEANUP_PODS_PENDING_TTL-")
	sh.Do("kubectl", "create", "configmap", "c", "-n", w.NS, "--from-literal=PODS_FAILED_TTL=7d")
	sh.Do("kubectl", "set", "env", release, "-n", w.NS, "--from=configmap/c", "--prefix=CLEANUP_")
	e2e.Contains(t, diffOf(w, manifests, "--pods-failed-ttl=7d").Exits(2).Stderr.String(), "comes from a Secret")
}

func TestDiffNamesTheFieldOfAnOverrideAndAGlobThatMatchesNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	const values = "namespaces: ['%s*']\noverrides: [{name: ci, namespaces: ['%s'], pods: {failedTTL: 7d}}]"
	chartIn(w, fmt.Sprintf(values, w.Prefix, w.NS), "install")
	manifests := chartIn(w, fmt.Sprintf(values, w.Prefix, w.NS+"x"), "template")

	answer := diffOf(w, manifests, "-o", "json", "--exit-code").Exits(3).Stdout.String()

	want := fmt.Sprintf("[{overrides.ci.namespaces %s %[1]sx}]", w.NS)
	if got := fmt.Sprint(e2e.ParseJSON[diffAnswer](t, answer).Settings); got != want {
		t.Errorf("the settings are %s", got)
	}
	e2e.Contains(t, answer, `"no namespace matches"`, `"context": "envtest"`, `"time": "2`)
}
