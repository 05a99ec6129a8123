package invocation

import (
	"path/filepath"
	"strings"
	"testing"

	"pod-cleanup/internal/facts"
)

func TestTheCommandThatMakesRoomInAQuota(t *testing.T) {
	const plain, keda = "pod-cleanup delete jobs --all -n batch", " --owners ScaledJob.keda.sh"
	const owners = "OWNERS=scaledjob.keda.sh,CronJob.batch,Thing.example.com,StatefulSet.apps"
	for _, c := range []struct {
		text     string
		settings []string
		want     string
	}{
		{"overview -l app=web --rate=5 --pods-failed-ttl=1h -o json", nil, plain},
		{"overview", []string{owners}, plain + keda},
		{"overview", []string{"OVERRIDES=[{name: a, namespaces: [batch], owners: [ScaledJob.keda.sh]}]"}, plain + keda},
		{"overview", []string{owners, "OVERRIDES=[{name: a, namespaces: [batch], owners: []}]"}, plain},
		{"overview --installed", []string{owners}, plain + " --installed"},
		{"overview --defaults", []string{owners}, plain + " --defaults"},
		{"overview --label-selector=!retain", nil, plain + " --label-selector '!retain'"},
		{"DRY_RUN=true overview", nil, plain + " --dry-run=false"},
		{"overview --cluster=prod --as=o'neil --as-group=a --as-group=b", nil,
			plain + ` --cluster prod --as 'o'"'"'neil' --as-group a --as-group b`},
		{"overview --token=secret --password=secret " +
			"--server=https://me:secret@example.com?token=secret --proxy-url=me:secret@proxy", nil,
			plain + " --server https://example.com --proxy-url proxy"},
	} {
		inv := mustResolve(t, c.text, installed("ops/main", c.settings...))
		command, err := inv.DeleteAll(facts.Job, &facts.Namespace{Name: "batch"})
		if err != nil || command.Line.String() != c.want {
			t.Errorf("%s with %q suggests %v (%v), want %s", c.text, c.settings, command.Line, err, c.want)
		}
	}
}

func TestInHelmTestTheCommandNamesTheRelease(t *testing.T) {
	line, env := typed("IN_POD DRY_RUN=true OWNERS=Thing.example.com EXCLUDE_NAMESPACES=db overview --defaults")
	env.Release = "ops/main"
	inv, err := Resolve(line, env, Releases{})
	if err != nil {
		t.Fatal(err)
	}
	command, err := inv.DeleteAll(facts.Pod, &facts.Namespace{Name: "batch"})
	if err != nil {
		t.Fatal(err)
	}
	got := command.Line.String()
	if !strings.HasSuffix(got, "pods --all -n batch --from-cronjob ops/main") || !command.Allows("Thing.example.com") {
		t.Errorf("it suggests %s, with the owners %v", got, command.Lists)
	}
}

func TestAPrintedCommandRepeatsTheKubeconfigOfTheEnvironment(t *testing.T) {
	const run = "CLEANUP_NAMESPACES=ci pod-cleanup --dry-run=false"
	separator := string(filepath.ListSeparator)
	for kubeconfig, want := range map[string]string{
		"/a/prod.yaml":          run + " --kubeconfig /a/prod.yaml",
		"/a" + separator + "/b": "KUBECONFIG=/a" + separator + "/b " + run,
		separator + "/b c":      "KUBECONFIG='" + separator + "/b c' " + run,
	} {
		line, env := typed("NAMESPACES=ci")
		env.Kubeconfig = kubeconfig
		inv, err := Resolve(line, env, Releases{})
		if err != nil {
			t.Fatal(err)
		}
		if got := inv.RealRun().String(); got != want {
			t.Errorf("with KUBECONFIG=%s it prints %s", kubeconfig, got)
		}
	}
}

func TestAPrintedCommandFindsTheReleaseThatInstalledFound(t *testing.T) {
	line, env := typed("overview -n batch,ci --installed")
	inv, err := Resolve(line, env, Releases{Listed: []*Release{installed("ci/own")}, Incomplete: true})
	if err != nil {
		t.Fatal(err)
	}
	command, err := inv.DeleteAll(facts.Job, &facts.Namespace{Name: "batch"})
	if err != nil || !strings.HasSuffix(command.Line.String(), "-n batch --from-cronjob ci/own") {
		t.Errorf("it suggests %v (%v)", command, err)
	}
}
