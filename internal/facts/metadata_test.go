package facts

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAKeyThatIsNearlyOursIsAMistake(t *testing.T) {
	for _, c := range []struct{ label, annotation, want string }{
		{label: TTLKey, want: "expected the annotation " + TTLKey},
		{label: FailedTTLKey, want: "expected the annotation " + FailedTTLKey},
		{label: "pod-cleanup/TTL", want: "expected the annotation " + TTLKey},
		{label: "pod-cleanup/Keep", want: "expected " + KeepKey},
		{annotation: "pod-cleanup/failedTTL", want: "expected " + FailedTTLKey},
		{annotation: "pod-cleanup/failed_ttl", want: "expected " + FailedTTLKey},
		{annotation: "pod-cleanup/Keep", want: "expected " + KeepKey},
		{annotation: "Pod-Cleanup/keep", want: "expected " + KeepKey},
		{annotation: "podcleanup/keep", want: "expected " + KeepKey},
		{annotation: "pod-cleanup.io/keep", want: "expected " + KeepKey},
		{label: "pod-cleanup-keep", want: "expected " + KeepKey},
		{annotation: "pod_cleanup.example.com/failed_ttl", want: "expected " + FailedTTLKey},
		{label: "pod-cleanup-version", annotation: "pod-cleanup.example.com/housekeep"},
		{annotation: "pod-cleanup/ignore", want: "expected pod-cleanup/keep, pod-cleanup/ttl or pod-cleanup/failed-ttl"},
		{annotation: "pod-cleanup/selected", want: "or pod-cleanup/failed-ttl"},
		{annotation: "pod-cleanup/", want: "or pod-cleanup/failed-ttl"},
		{label: KeepKey, annotation: TTLKey},
		{annotation: "pod-clenaup/keep", want: "expected " + KeepKey},
		{annotation: "pod-cleaner/keep", want: "expected " + KeepKey},
		{annotation: "pod-cleanup.io/pin", want: "expected " + KeepKey},
		{label: "example.com/pod-cleanup-keep", want: "expected " + KeepKey},
		{annotation: "my-pod-cleanup/ttl", want: "expected " + TTLKey},
		{label: "pod-cleanup", annotation: "pod-claim/ttl"},
		{label: "pod-cluster/keep", annotation: "pod-class.example.com/ttl"},
	} {
		metadata := noKeys.metadata(&metav1.ObjectMeta{Annotations: map[string]string{c.annotation: "30d"}})
		got := metadata.Mistake + LabelMistake(c.label, "30d")
		if (got == "") != (c.want == "") || !strings.HasSuffix(got, c.want) {
			t.Errorf("%+v: the mistake is %q", c, got)
		}
	}
}

func TestOfSeveralMistakesTheSameOneIsNamed(t *testing.T) {
	wrong := map[string]string{"pod-cleanup/a": "", "pod-cleanup/b": "", "pod-cleanup/c": "", "pod-cleanup/d": ""}
	for range 20 {
		if got := noKeys.metadata(&metav1.ObjectMeta{Annotations: wrong}).Mistake; !strings.HasPrefix(got,
			`the annotation "pod-cleanup/a"`) {
			t.Fatal(got)
		}
	}
}

func TestTheNameOfAPinAsAValueIsAMistake(t *testing.T) {
	set := map[string]string{"pod-cleanup": "Keep"}
	if got := noKeys.metadata(&metav1.ObjectMeta{Annotations: set}).Mistake; !strings.HasSuffix(got, KeepKey) {
		t.Errorf("as an annotation, the mistake is %q", got)
	}
	if got := noKeys.metadata(&metav1.ObjectMeta{Labels: set}).Labels; !got.Has("pod-cleanup") {
		t.Errorf("as a label, the record has %v", got)
	}
}
