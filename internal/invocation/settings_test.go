package invocation

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/policy"
)

func TestWhereACommandMayDelete(t *testing.T) {
	const name, everywhere = "ops/main", "ci db prod tmp"
	one := func(settings ...string) []*Release { return []*Release{installed(name, settings...)} }
	beside := func(other *Release) []*Release { return append(one("EXCLUDE_NAMESPACES=ci,db"), other) }
	suspended := installed("ops/ci", "NAMESPACES=ci")
	suspended.Suspended = true
	for _, c := range []struct {
		name, text string
		releases   []*Release
		want       string
	}{
		{"exclusions add up", "EXCLUDE_NAMESPACES=ci delete -A --installed --exclude-namespaces=tmp",
			one("EXCLUDE_NAMESPACES=db"), "prod"},
		{"so they do in a run", "EXCLUDE_NAMESPACES=ci --exclude-namespaces=tmp", nil, "db prod"},
		{"selectors add up", "--installed -l retain", one("LABEL_SELECTOR=!retain"), ""},
		{"diff replaces them", "diff --exclude-namespaces=tmp -l retain",
			one("EXCLUDE_NAMESPACES=db", "LABEL_SELECTOR=!retain"), "ci db prod"},
		{"-n replaces the variable", "NAMESPACES=ci -n db", nil, "db"},
		{"-A replaces the variable", "NAMESPACES=ci delete -A", nil, everywhere},
		{"explain's -n only chooses what to show", "NAMESPACES=ci explain -n db", nil, "ci"},

		{"-A stays inside a named release", "delete -A --installed", one("NAMESPACES=ci"), "ci"},
		{"-n stays inside", "-n ci,prod --from-cronjob " + name, one("NAMESPACES=ci,db"), "ci"},
		{"the environment variable stays inside", "NAMESPACES=* --installed", one("NAMESPACES=ci"), "ci"},
		{"overview agrees with that", "overview -A --installed", one("NAMESPACES=ci"), "ci"},
		{"overview's -n does not widen the only release", "overview -n prod", one("NAMESPACES=ci"), ""},
		{"its --namespaces tries another value", "overview --namespaces=prod", one("NAMESPACES=ci"), "prod"},

		{"a release protects unasked", "delete -A", one("EXCLUDE_NAMESPACES=db"), "ci prod tmp"},
		{"--defaults removes that", "delete -A --defaults", one("EXCLUDE_NAMESPACES=db"), everywhere},
		{"naming another release does not", "delete -A --from-cronjob x/other",
			beside(installed("x/other")), "prod tmp"},
		{"a run decides as the release that it names", "--from-cronjob x/other", beside(installed("x/other")), everywhere},
		{"a selector counts only in the release's namespaces", "delete -A",
			one("NAMESPACES=ci", "LABEL_SELECTOR=!retain"), "db prod tmp"},
		{"and so does an exclusion", "delete -A", one("NAMESPACES=ci", "EXCLUDE_NAMESPACES=db"), everywhere},

		{"two releases split a cluster", "delete -A", beside(installed("ops/ci", "NAMESPACES=c*")), "ci prod tmp"},
		{"but not from another namespace", "delete -A", beside(installed("x/ci", "NAMESPACES=ci")), "prod tmp"},
		{"nor as a dry run", "delete -A", beside(installed("ops/ci", "NAMESPACES=ci", "DRY_RUN=true")), "prod tmp"},
		{"nor suspended", "delete -A", beside(suspended), "prod tmp"},
		{"nor for all namespaces", "delete -A", beside(installed("ops/all")), "prod tmp"},
		{"two that exclude a namespace do not cancel out", "delete -A", []*Release{
			installed("ops/a", "NAMESPACES=*", "EXCLUDE_NAMESPACES=db"),
			installed("ops/b", "NAMESPACES=d*", "EXCLUDE_NAMESPACES=db"),
		}, "ci prod tmp"},
	} {
		if got := inScope(mustResolve(t, c.text, c.releases...), labels.Set{"retain": ""}); got != c.want {
			t.Errorf("%s: %s may delete in %q, want %q", c.name, c.text, got, c.want)
		}
	}
}

func TestALaterSourceReplacesOtherSettings(t *testing.T) {
	release := installed(
		"ops/main",
		"PODS_FAILED_TTL=1d",
		"PODS_SUCCEEDED_TTL=1d",
		"MAX_TTL=1d",
		"RATE=7",
		"LOG_LEVEL=debug",
	)
	inv := mustResolve(t, "PODS_FAILED_TTL=2d MAX_TTL=2d --installed --max-ttl=3d", release)
	got := []string{inv.TTL(policy.PodsSucceededTTL).String(), inv.TTL(policy.PodsFailedTTL).String(),
		inv.TTL(policy.MaxTTL).String(), inv.LogLevel.String()}
	if !slices.Equal(got, []string{"1d", "2d", "3d", "INFO"}) || inv.Rate != 7 || !inv.DryRun {
		t.Errorf("the settings are %q, with the rate %v and dryRun %v", got, inv.Rate, inv.DryRun)
	}
}

func TestWhenACommandIsADryRun(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "--dry-run=false": false, "--dry-run=None": false, "DRY_RUN=false --dry-run=client": true,
		"delete -A": false, "delete -A --dry-run=client": true, "DRY_RUN=true delete -A": true,
	} {
		if got := mustResolve(t, text).DryRun; got != want {
			t.Errorf("%q has dryRun %v", text, got)
		}
	}
}

func TestAReleaseWhoseSettingsCannotBeRead(t *testing.T) {
	hidden := installed("ops/hidden")
	hidden.Unread = variables("EXCLUDE_NAMESPACES=")
	broken := installed("ops/broken")
	broken.Unreadable = errors.New("it has arguments")
	elsewhere := installed("ci/own", "NAMESPACES=ci", "LABEL_SELECTOR=(")
	for _, c := range []struct {
		text    string
		release *Release
		refused bool
	}{
		{"delete -n db", hidden, true},
		{"delete -n db", broken, true},
		{"delete -n ci", elsewhere, true},
		{"delete -n db", elsewhere, false},
		{"delete -n db --defaults", broken, false},
		{"delete -n db --from-cronjob ops/main", broken, false},
		{"delete -n db --from-cronjob ops/hidden --exclude-namespaces=tmp", hidden, true},
		{"--from-cronjob ops/hidden --exclude-namespaces=tmp", hidden, true},
		{"overview --from-cronjob ops/hidden --exclude-namespaces=tmp", hidden, false},
	} {
		if _, err := resolve(c.text, c.release, installed("ops/main")); (err != nil) != c.refused {
			t.Errorf("%s beside %s gives %v", c.text, c.release, err)
		}
	}
	inv := mustResolve(t, "delete -n db --from-cronjob ops/main", broken, installed("ops/main"))
	if len(inv.Notices) != 1 || !strings.Contains(inv.Notices[0], "ops/broken") {
		t.Errorf("it does not warn of the other release: %q", inv.Notices)
	}
}

func TestARunThatAPersonStartsBesideARelease(t *testing.T) {
	release := installed("ops/main", "NAMESPACES=ci-*,db")
	for text, want := range map[string]string{
		"--dry-run=false":               "refused",
		"DRY_RUN=false --dry-run=false": "refused",
		"-n d? --dry-run=none":          "refused",
		"-n c* --dry-run=false":         "refused",
		"":                              "warned",
		"-n ci-1 --dry-run=true":        "warned",
		"-n prod --dry-run=false":       "runs",
		"-n pay-* --dry-run=false":      "runs",
		"--dry-run=false --defaults":    "runs",
		"--dry-run=false --installed":   "runs",
		"DRY_RUN=false":                 "runs",
		"IN_POD --dry-run=false":        "runs",
	} {
		got := "runs"
		if inv, err := resolve(text, release); err != nil {
			got = "refused"
		} else if len(inv.Notices) > 0 {
			got = "warned"
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	_, err := resolve("--dry-run=false", release)
	want := []string{"--dry-run=false --installed", "--dry-run=false --defaults"}
	if !slices.Equal(corrections(err), want) {
		t.Errorf("it is corrected to %q", corrections(err))
	}
	if _, err := resolve("--dry-run=false", installed("aaa/forged"), release); !slices.Equal(corrections(err), want[1:]) {
		t.Errorf("it chooses one of several releases: %q", corrections(err))
	}
}

func TestTheChartsRunLooksForNoRelease(t *testing.T) {
	search, err := SearchFor(typed("IN_POD DRY_RUN=false"))
	if err != nil || search.List || search.Get.Name != "" {
		t.Errorf("%+v, %v", search, err)
	}
}

func TestTheFirstLineNamesTheClusterThatIsUsed(t *testing.T) {
	for text, want := range map[string]string{
		"overview":                "Using the context staging ",
		"overview --cluster=prod": "Using the cluster prod ",
		"diff --cluster=prod":     "Using the cluster prod,",
		"overview --cluster=prod --server=https://x": "Using the server api.example.com:6443 ",
	} {
		if got := mustResolve(t, text).Introduction(); !strings.HasPrefix(got, want) {
			t.Errorf("%s begins with %q", text, got)
		}
	}
}
