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

func TestEachLabelAnnotationAndManagerIdentifiesItsOwnTool(t *testing.T) {
	for _, tool := range catalog.DeployTools {
		var edits []f.Edit
		for _, key := range tool.Labels {
			edits = append(edits, f.Labelled(key, ""))
		}
		for _, key := range tool.Annotations {
			edits = append(edits, f.Annotated(key, ""))
		}
		for _, name := range tool.Managers {
			edits = append(edits, managedBy("kubectl", strings.Replace(name, "*", "abc", 1)))
		}
		for _, edit := range edits {
			job := f.Job("ns", "j", f.Complete, end, edit)
			if got := noKeys.Job(job).Metadata; !slices.Equal(got.DeployTools, []string{tool.ID()}) {
				t.Errorf("%v has the deploy tools %+v, want %s", &job.ObjectMeta, got, tool.Name)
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
