package release

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/invocation"
)

func withContainers(containers ...corev1.Container) *Release {
	r := &Release{}
	r.Spec.JobTemplate.Spec.Template.Spec.Containers = containers
	return r
}

const fromSecret = "(from a Secret)"

// env builds environment variables from alternating names and values.
func env(pairs ...string) (all []corev1.EnvVar) {
	for i := 0; i < len(pairs); i += 2 {
		v := corev1.EnvVar{Name: pairs[i], Value: pairs[i+1]}
		if v.Value == fromSecret {
			v.Value, v.ValueFrom = "", &corev1.EnvVarSource{}
		}
		all = append(all, v)
	}
	return all
}

func TestWhichSettingsAreReadFromACronJob(t *testing.T) {
	r := withContainers(corev1.Container{Env: env("PROXY", "x"), Args: []string{"x"}}, corev1.Container{
		EnvFrom: []corev1.EnvFromSource{{Prefix: "OTHER_"}},
		Env: env("CLEANUP_BURST", "1", "CLEANUP_PUSHGATEWAY_JOB", "$$(a)", "CLEANUP_RATE", fromSecret,
			"CLEANUP_OWNERS", fromSecret, "GOMEMLIMIT", fromSecret),
	}).Describe()
	values := r.Settings
	if len(values.Given()) != 2 || values.Burst.Text != "1" || values.Pushgateway.Job.Text != "$(a)" {
		t.Errorf("it reads %+v", values)
	}
	if r.Unreadable != nil || len(r.Unread.Given()) != 2 || !r.Unread.Owners.IsGiven() {
		t.Errorf("it leaves %+v unread, with the error %v", r.Unread, r.Unreadable)
	}
}

func TestWhatCouldHideASettingIsRefused(t *testing.T) {
	one := env("CLEANUP_BURST", "1")
	for want, container := range map[string]corev1.Container{
		"not a release of pod-cleanup":     {Env: env("PROXY", "x")},
		"it has arguments":                 {Env: one, Args: []string{"-n", "a"}},
		"has arguments":                    {Env: one, Command: []string{"pod-cleanup", "-A"}},
		"envFrom":                          {Env: one, EnvFrom: []corev1.EnvFromSource{{}}},
		"--exclude-namespaces":             {Env: env("CLEANUP_EXCLUDE_NAMESPACES", fromSecret)},
		"--namespaces":                     {Env: env("CLEANUP_NAMESPACES", "a,$(OWN)")},
		`"CLEANUP_LATER" is not a setting`: {Env: env("CLEANUP_LATER", "x")},
	} {
		line := invocation.CommandLine{Command: invocation.Overview, FromCronJob: "ops/pod-cleanup"}
		found := invocation.Releases{Named: withContainers(container).Describe()}
		_, err := invocation.Resolve(line, invocation.Environment{}, found)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}
