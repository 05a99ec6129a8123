//go:build cluster && monitoring

package chart

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

const (
	runsFailing     = "PodCleanupRunsFailing"
	runsNotStarting = "PodCleanupRunsNotStarting"
	cronJobMissing  = "PodCleanupCronJobMissing"
	noGoodRun       = "PodCleanupNoGoodRun"

	withGateway = "--set=pushgateway.url=http://pushgateway.example"
	week        = 7 * f.Day
	never       = 1000 * week
)

// rules returns the alerts of a release, as a file for Prometheus.
func (h helm) rules(args ...string) string {
	var rule struct{ Spec json.RawMessage }
	args = append(args, "--set=prometheusRule.enabled=true", "--show-only=templates/prometheusrule.yaml")
	e2e.Check(h.T, yaml.Unmarshal([]byte(h.render(args...).text), &rule))
	return string(rule.Spec)
}

// timetable is a schedule, and the same in Go. The CronJob is created at time 0, a Thursday's midnight.
type timetable struct {
	cron   string
	due    func(time.Duration) bool
	sample time.Duration // how often Prometheus scrapes and evaluates
	length time.Duration
	broken time.Duration // the run at which the trouble begins
	// How long after that run a stop is noticed without timeZone, and how long the Pushgateway's window is.
	lateWithoutZone, window time.Duration
}

func every(period, first time.Duration) func(time.Duration) bool {
	return func(now time.Duration) bool { return now%period == first }
}

func onWeekdays(now time.Duration) bool {
	day := time.Unix(0, 0).UTC().Add(now).Weekday()
	return now%f.Day == 6*time.Hour && day != time.Saturday && day != time.Sunday
}

// history is what happens to a release. Its runs fail from one time on, and don't start from another.
type history struct {
	failsFrom, stopsFrom time.Duration
	suspended            bool          // with kubectl, when the runs stop
	zoneShift            time.Duration // by which kube-state-metrics expects each run too early
	onOpenShift          bool          // which drops the time of creation
}

// series has the samples that kube-state-metrics and the Pushgateway would give. A run takes one sample's time.
func (s timetable) series(h history) (list []map[string]string) {
	const cronJob, job = `{namespace="ops",cronjob="r-pod-cleanup"}`, `{job="pod-cleanup"}`
	seconds := func(d time.Duration) string { return strconv.Itoa(int(d.Seconds())) }
	nextAfter := func(last time.Duration) string {
		next := last + s.sample
		for !s.due(next + h.zoneShift) {
			next += s.sample
		}
		return seconds(next)
	}
	samples := map[string][]string{}
	started, succeeded, ended, success, next := "_", "_", "_", "_", nextAfter(0)
	running, created := false, "0"
	if h.onOpenShift {
		created = "_"
	}
	for now := time.Duration(0); now <= s.length; now += s.sample {
		if running {
			ended, success = seconds(now), "0"
			if now <= h.failsFrom {
				succeeded, success = ended, "1"
			}
		}
		running = now > 0 && now < h.stopsFrom && s.due(now)
		if running {
			started, next = seconds(now), nextAfter(now)
		}
		suspend := "0"
		if h.suspended && now >= h.stopsFrom {
			suspend, next = "1", "_"
		}
		for name, value := range map[string]string{
			"kube_cronjob_created" + cronJob:                     created,
			"kube_cronjob_spec_suspend" + cronJob:                suspend,
			"kube_cronjob_next_schedule_time" + cronJob:          next,
			"kube_cronjob_status_last_schedule_time" + cronJob:   started,
			"kube_cronjob_status_last_successful_time" + cronJob: succeeded,
			"pod_cleanup_last_run_timestamp_seconds" + job:       ended,
			"pod_cleanup_last_run_success" + job:                 success,
		} {
			samples[name] = append(samples[name], value)
		}
	}
	for name, values := range samples {
		list = append(list, map[string]string{"series": name, "values": strings.Join(values, " ")})
	}
	return list
}

// firstFiring says when each alert begins to fire. It then fires to the end, and no other alert ever does.
type firstFiring map[string]time.Duration

// check has promtool play a history, and allows each alert to be one sample late.
func (s timetable) check(h helm, rules string, what history, want firstFiring) {
	var checks []map[string]any
	wantAt := func(now time.Duration, query string, alerts ...string) {
		samples := []map[string]any{}
		for _, alert := range alerts {
			samples = append(samples, map[string]any{"labels": fmt.Sprintf("{alertname=%q}", alert), "value": 1})
		}
		checks = append(checks, map[string]any{"eval_time": promDuration(now), "expr": query, "exp_samples": samples})
	}
	const everFired = `group by (alertname) (count_over_time(ALERTS{alertstate="firing",alertname%s}[1y]))`
	var alerts []string
	for alert, since := range want {
		alerts = append(alerts, alert)
		wantAt(since-s.sample, fmt.Sprintf(everFired, "="+strconv.Quote(alert)))
		wantAt(since+s.sample, fmt.Sprintf(everFired, "="+strconv.Quote(alert)), alert)
	}
	wantAt(s.length, fmt.Sprintf(everFired, `!=""`), alerts...)
	wantAt(s.length, `group by (alertname) (ALERTS{alertstate="firing"})`, alerts...)
	tests, err := yaml.Marshal(map[string]any{
		"rule_files":          []string{e2e.WriteFile(h.T, "rules.yaml", rules)},
		"evaluation_interval": promDuration(s.sample),
		"tests": []map[string]any{
			{"interval": promDuration(s.sample), "input_series": s.series(what), "promql_expr_test": checks},
		},
	})
	e2e.Check(h.T, err)
	file := e2e.WriteFile(h.T, "tests.yaml", string(tests))
	if stdout, stderr, err := h.Try("promtool", "test", "rules", file); err != nil {
		h.T.Errorf("%+v: %v\n%s%s", what, err, stdout, stderr)
	}
}

func promDuration(d time.Duration) string { return fmt.Sprintf("%ds", int(d.Seconds())) }

// firstRunFrom returns the first time, no earlier than the given one, at which a run is due.
func (s timetable) firstRunFrom(now time.Duration) time.Duration {
	for !s.due(now) {
		now += s.sample
	}
	return now
}

func TestWhenTheAlertsFire(t *testing.T) {
	t.Parallel()
	e2e.Need(t, "promtool")
	const minute, hour = time.Minute, time.Hour
	for _, s := range []timetable{
		{"* * * * *", every(minute, 0), minute, 4 * hour, hour, 0, hour},
		{"*/15 * * * *", every(15*minute, 0), minute, 4 * hour, hour, 0, hour},
		{"0 6 * * *", every(f.Day, 6*hour), 15 * minute, 4 * f.Day, f.Day + 6*hour, hour, 50*hour + 30*minute},
		// Saturday and Sunday pass before Tuesday's run. The weekly one is on Sundays.
		{"0 6 * * 1-5", onWeekdays, 15 * minute, 13 * f.Day, 5*f.Day + 6*hour, 6*f.Day + hour, never},
		{"@weekly", every(week, 3*f.Day), 15 * minute, 11 * f.Day, 10 * f.Day, hour, never},
	} {
		t.Run(s.cron, func(t *testing.T) {
			h := newHelm(t)
			schedule := "--set-literal=schedule=" + s.cron
			alone, zoned := h.rules(schedule), h.rules(schedule, "--set=timeZone=Etc/UTC")
			both := h.rules(schedule, withGateway, "--set=prometheusRule.windowSeconds=3600") // as earlier charts stored it
			first := s.firstRunFrom(s.sample)
			const failing, late = 45 * minute, 30 * minute

			s.check(h, both, history{failsFrom: never, stopsFrom: never}, nil)
			s.check(h, alone, history{failsFrom: never, stopsFrom: never, zoneShift: 5 * hour}, nil)
			s.check(h, alone, history{failsFrom: never, stopsFrom: never, zoneShift: week - 2*hour}, nil)
			s.check(h, alone, history{failsFrom: never, stopsFrom: never, onOpenShift: true}, nil)
			s.check(h, alone, history{failsFrom: 0, stopsFrom: never}, firstFiring{runsFailing: first + failing})
			s.check(h, zoned, history{failsFrom: never, stopsFrom: 0}, firstFiring{runsNotStarting: first + late})
			stopped := history{failsFrom: never, stopsFrom: s.broken}
			s.check(h, zoned, stopped, firstFiring{runsNotStarting: s.broken + late})
			s.check(h, alone, stopped, firstFiring{runsNotStarting: s.broken + late + s.lateWithoutZone})
			s.check(h, both, history{failsFrom: s.broken, stopsFrom: s.broken + 2*s.sample, suspended: true}, nil)

			lastSuccess := s.broken
			for !s.due(lastSuccess - s.sample) {
				lastSuccess -= s.sample
			}
			want := firstFiring{runsFailing: max(s.broken, lastSuccess+5*minute) + failing}
			if s.window != never { // two weeks would take promtool too long
				want[noGoodRun] = lastSuccess + s.window + 15*minute
			}
			s.check(h, both, history{failsFrom: s.broken, stopsFrom: never}, want)
		})
	}
}

func TestTheAlertsFollowTheValues(t *testing.T) {
	h := newHelm(t)
	pushed := []string{noGoodRun, "PodCleanupDeletionsFailing", "PodCleanupBacklogGrowing"}
	for arg, more := range map[string][]string{
		"--set=pushgateway=null":                         {cronJobMissing},
		"--set=pushgateway.url= ,rate=50":                {cronJobMissing},
		withGateway:                                      pushed,
		"--set=extraEnv[0].name=CLEANUP_PUSHGATEWAY_URL": pushed,
	} {
		var got []string
		rules := e2e.ParseJSON[struct {
			Groups []struct{ Rules []struct{ Alert string } }
		}](t, h.rules(arg))
		for _, rule := range rules.Groups[0].Rules {
			got = append(got, rule.Alert)
		}
		e2e.SameNames(t, arg, got, slices.Concat(more, []string{runsFailing, runsNotStarting})...)
	}
}

func TestTheWindowFollowsTheSchedule(t *testing.T) {
	h := newHelm(t)
	const hour = time.Hour
	for schedule, pause := range map[string]time.Duration{
		"*/30 * * * *":    30 * time.Minute,
		"*/090 * ? * ?":   hour,
		"5,10 * * * *":    hour,
		"@hourly":         hour,
		"@every 1h09m30s": hour + 570*time.Second,
		"0 */6 * * *":     7 * hour,
		"*/5 9-17 * * *":  f.Day + hour,
		" @daily ":        f.Day + hour,
		"0  6 * * MON":    week + hour,
		"0 0 31 * *":      61*f.Day + hour,
		"@yearly":         366*f.Day + hour,
		"0 0 29 2 *":      1461*f.Day + hour,
	} {
		window := 2 * (pause + 15*time.Minute)
		e2e.Contains(t, h.rules(withGateway, "--set-literal=schedule="+schedule), " offset "+promDuration(window))
	}
	e2e.Contains(t, h.rules(withGateway, "--set=schedule=@daily,prometheusRule.windowSeconds=7200"), " offset 7200s")
}

func TestTheNotesWarnOfAWindowThatIsTooShort(t *testing.T) {
	e2e.Check(t, e2e.Shared.AddKinds(prometheusRules))
	h := newHelm(t)
	for window, wantWarning := range map[string]bool{"null": false, "3600": false, "180000": false, "7200": true} {
		notes := h.Do("helm", "install", "notes", e2e.Chart, "--dry-run=server", withGateway,
			"--set=schedule=@daily,prometheusRule.enabled=true,prometheusRule.windowSeconds="+window)
		if strings.Contains(notes, "prometheusRule.windowSeconds=181800") != wantWarning {
			t.Errorf("a window of %s gave:\n%s", window, notes)
		}
	}
}
