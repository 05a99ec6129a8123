//go:build node

package node

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

const backlogSize = 3000

// fileRecord is the log record of a run that used its temporary file.
type fileRecord struct {
	Level, Msg     string
	Objects, Bytes int
}

// clearABacklog keeps the chart's memory limit and volume. A low maxObjects makes a small backlog need the file.
func (n node) clearABacklog() {
	t := n.T
	n.storeBacklog("backlog")
	n.Do("helm", "install", "pod-cleanup", releasedChart, "--plain-http", "--version", version, "--namespace=ops",
		"--set=suspend=true,namespaces={backlog},maxObjects=500,rate=1000,burst=1000,log.format=json")
	n.Do("kubectl", "create", "job", "backlog", "--namespace=ops", "--from=cronjob/pod-cleanup")
	log := n.logOf("backlog")

	n.wantOneGoodPod("backlog")
	if warnings := log.With("no room for all objects"); len(warnings) > 0 {
		t.Errorf("it could not use the file: %+v", warnings)
	}
	n.wantFileUsed("backlog")
	if deleted := len(log.With("deleted")); deleted != backlogSize {
		t.Errorf("it deleted %d pods, want %d", deleted, backlogSize)
	}
	if left := n.names("backlog"); len(left) > 0 {
		t.Errorf("%d pods are left, such as %s", len(left), left[0])
	}
	n.uninstall()
}

// storeBacklog writes finished pods straight into etcd, which is much faster than the API.
func (n node) storeBacklog(namespace string) {
	const batchSize = 100 // etcd takes 128 writes in a transaction
	n.add(f.Namespace(namespace))
	finished := f.Ago(2 * f.Day)
	for first := 0; first < backlogSize; first += batchSize {
		var batch []client.Object
		for i := first; i < first+batchSize; i++ {
			pod := f.Pod(namespace, fmt.Sprintf("evicted-%04d", i), f.Evicted, finished)
			pod.UID = uuid.NewUUID()
			pod.CreationTimestamp = metav1.NewTime(finished)
			// Our kubelet would work on each pod of its own, and Kubernetes deletes those of a node that is gone.
			pod.Spec.NodeName = ""
			batch = append(batch, pod)
		}
		e2e.Check(n.T, n.Store(n.T.Context(), batch...))
	}
	e2e.Await(n.T, "the server lists the backlog", func() bool { return len(n.names(namespace)) == backlogSize })
}

// wantOneGoodPod is needed because a Job replaces an evicted pod, and then completes all the same.
func (n node) wantOneGoodPod(job string) {
	t := n.T
	var pods corev1.PodList
	ofJob := client.MatchingLabels{"batch.kubernetes.io/job-name": job}
	e2e.Check(t, n.List(t.Context(), &pods, client.InNamespace("ops"), ofJob))
	if len(pods.Items) != 1 {
		t.Fatalf("the run took %d pods", len(pods.Items))
	}
	pod := pods.Items[0]
	if pod.Status.Phase != corev1.PodSucceeded {
		t.Errorf("the run ended as %+v", pod.Status)
	}
	if limit := pod.Spec.Containers[0].Resources.Limits.Memory().String(); limit != "100Mi" {
		t.Errorf("its memory limit was %s", limit)
	}
}

func (n node) wantFileUsed(job string) {
	t := n.T
	var records []fileRecord
	for line := range strings.Lines(n.Do("kubectl", "logs", "--namespace=ops", "job/"+job)) {
		if record := e2e.ParseJSON[fileRecord](t, line); record.Msg == "using a file" {
			records = append(records, record)
		}
	}
	if len(records) != 1 {
		t.Fatalf("records about the file: %+v, want one", records)
	}
	used := records[0]
	hasSizes := used.Objects > 0 && used.Bytes > 0
	if used.Level != "INFO" || !hasSizes {
		t.Fatalf("the record about the file is %+v", used)
	}
	t.Logf("%d objects took %d bytes on disk, or %d each", used.Objects, used.Bytes, used.Bytes/used.Objects)
}
