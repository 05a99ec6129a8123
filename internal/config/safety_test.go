package config

import (
	"testing"

	"pod-cleanup/internal/policy"
)

func loadOne(t *testing.T, v *Variable, text string) *Config {
	t.Helper()
	var values Values
	v.In(&values).Text = text
	c, err := values.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWhichChangesCannotDeleteMore(t *testing.T) {
	for _, c := range []struct {
		name, from, to string
		safe           bool
	}{
		{"PODS_DISRUPTED_TTL", "", "0", false},
		{"PODS_FAILED_TTL", "", "7d", true},
		{"PODS_FAILED_TTL", "7d", "never", true},
		{"PODS_STAY_WITH_JOB", "false", "true", false},
		{"PODS_THRESHOLD", "10", "20", false},
		{"JOBS_FAILED_TTL", "1d", "2d", true},
		{"JOBS_FAILED_TTL", "7d", "never", false},
		{"JOBS_FAILED_TTL", "never", "52w", false},
		{"EXCLUDE_NAMESPACES", "a", "b, a", true},
		{"EXCLUDE_NAMESPACES", "a,b", "b,c", false},
		{"NAMESPACES", "a", "a,b", false},
		{"MAX_TTL", "1d", "7d", false},
		{"OWNERS", "", "ScaledJob.keda.sh", false},
		{"DRY_RUN", "true", "false", false},
		{"DRY_RUN", "false", "true", true},
		{"MAX_DELETIONS", "10", "0", false},
		{"MAX_DELETIONS", "0", "10", true},
		{"RATE", "50", "500", true},
		{"LOG_LEVEL", "", "debug", true},
	} {
		v, _ := Lookup(Prefix + c.name)
		if safe := v.CannotDeleteMore(loadOne(t, v, c.from), loadOne(t, v, c.to)); safe != c.safe {
			t.Errorf("%+v: got %v", c, safe)
		}
	}
}

func TestWhichChangesOfAnOverrideCannotDeleteMore(t *testing.T) {
	v, _ := Lookup(Prefix + "OVERRIDES")
	for _, c := range []struct {
		key      policy.Key
		from, to string
		safe     bool
	}{
		{policy.PodsFailedTTL, "pods: {failedTTL: 1h}", "pods: {failedTTL: 2h}", true},
		{policy.PodsFailedTTL, "pods: {failedTTL: 2h}", "pods: {failedTTL: 1h}", false},
		{policy.PodsFailedTTL, "pods: {}", "pods: {failedTTL: 7d}", true},
		{policy.PodsFailedTTL, "pods: {}", "pods: {failedTTL: 1h}", false},
		{policy.PodsFailedTTL, "pods: {failedTTL: 1h}", "pods: {}", false},
		{policy.JobsFailedTTL, "jobs: {failedTTL: 1h}", "jobs: {failedTTL: 2h}", true},
		{policy.JobsFailedTTL, "jobs: {}", "jobs: {failedTTL: 52w}", false},
		{"causes", "causes: [Error]", "causes: [Evicted]", false},
	} {
		entry := func(text string) *Config { return loadOne(t, v, "[{name: x, namespaces: [a], "+text+"}]") }
		if safe := OverrideCannotDeleteMore("x", c.key, entry(c.from), entry(c.to)); safe != c.safe {
			t.Errorf("%+v: got %v", c, safe)
		}
	}
}

func TestALongerTTLIsNotSafeBesideAThreshold(t *testing.T) {
	v, _ := Lookup(Prefix + "PODS_FAILED_TTL")
	from, to := loadOne(t, v, "1h"), loadOne(t, v, "30d")
	to.Threshold = 3
	if v.CannotDeleteMore(from, to) {
		t.Error("the threshold may delete other pods in their place")
	}
}
