package facts

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/catalog"
	f "pod-cleanup/internal/dev/fixture"
)

func managedBy(managers ...string) f.Edit {
	return func(m *metav1.ObjectMeta) {
		for _, name := range managers {
			m.ManagedFields = append(m.ManagedFields, metav1.ManagedFieldsEntry{Manager: name})
		}
	}
}

func TestEachMarkNamesItsOwnTool(t *testing.T) {
	for _, tool := range catalog.DeployTools {
		var marks []f.Edit
		for _, key := range tool.Labels {
			marks = append(marks, f.Labelled(key, ""))
		}
		for _, key := range tool.Annotations {
			marks = append(marks, f.Annotated(key, ""))
		}
		for _, name := range tool.Managers {
			marks = append(marks, managedBy("kubectl", strings.Replace(name, "*", "abc", 1)))
		}
		for _, mark := range marks {
			job := f.Job("ns", "j", f.Complete, end, mark)
			if got := noKeys.Job(job).Metadata; !slices.Equal(got.DeployTools, []string{tool.ID()}) {
				t.Errorf("%v has the marks %+v, want %s", &job.ObjectMeta, got, tool.Name)
			}
		}
	}
}

func TestWhoMadeAJob(t *testing.T) {
	job := f.Job("ns", "j", f.Complete, end, managedBy("kubectl-create", "kube-controller-manager", "airflow", "airflow"))
	job.ManagedFields = append(job.ManagedFields, metav1.ManagedFieldsEntry{Manager: "k3s", Subresource: "status"})
	if got := noKeys.Job(job).Evidence.MadeBy; got != "airflow and kubectl-create" {
		t.Errorf("it was made by %q", got)
	}
}
