package kube

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	f "pod-cleanup/internal/dev/fixture"
)

type page struct {
	records []string
	next    string
}

func podNames(body io.Reader) (p page, err error) {
	meta, err := readPage(body, func(pod *corev1.Pod) { p.records = append(p.records, pod.Name) })
	if err == nil {
		p.next = meta.Continue
	}
	return p, err
}

// encodings returns one page as apimachinery writes it, in protobuf and in JSON.
func encodings(t testing.TB) [][]byte {
	list := &corev1.PodList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"},
		ListMeta: metav1.ListMeta{Continue: "next"},
		Items:    []corev1.Pod{*f.Pod("ns", "a", f.Crashed, end), *f.Pod("ns", "b", f.Evicted, end)},
	}
	list.Items[1].UID, list.Items[1].OwnerReferences = "uid", make([]metav1.OwnerReference, 2)
	asProtobuf, err := runtime.Encode(protobuf.NewSerializer(nil, nil), list)
	if err != nil {
		t.Fatal(err)
	}
	asJSON, err := json.Marshal(list)
	if err != nil {
		t.Fatal(err)
	}
	return [][]byte{asProtobuf, asJSON}
}

// A page that lost its end and still read well would hide a running Job, or a pinned pod.
func TestAPageIsWholeOrAnError(t *testing.T) {
	for _, body := range encodings(t) {
		for size := range len(body) + 1 {
			got, err := podNames(bytes.NewReader(body[:size]))
			whole := got.next == "next" && slices.Equal(got.records, []string{"a", "b"})
			if (err == nil) != whole || (size == len(body) && !whole) {
				t.Fatalf("%d of %d bytes gave %v, %v", size, len(body), got, err)
			}
		}
	}
}

func TestOnlyWholeObjectsAreVisited(t *testing.T) {
	for _, body := range encodings(t) {
		visits := 0
		for size := range len(body) + 1 {
			_, _ = readPage(bytes.NewReader(body[:size]), func(pod *corev1.Pod) {
				visits++
				if pod.Status.Phase != corev1.PodFailed || (pod.Name == "b" && pod.Status.Reason != "Evicted") {
					t.Fatalf("%d of %d bytes gave %v", size, len(body), pod)
				}
			})
		}
		if visits == 0 {
			t.Error("nothing was visited")
		}
	}
}

func TestWhatIsNoListIsNotAnEmptyOne(t *testing.T) {
	for _, body := range []string{
		"", "{}", "null", `{"status":"ok"}`, `{"metadata":{},"items":7}`, `["metadata",{}]`, "<html>Sign in</html>",
		protobufMagic, protobufMagic + "\x12\x00",
	} {
		if got, err := podNames(strings.NewReader(body)); err == nil {
			t.Errorf("%q was read as %v", body, got)
		}
	}
}

// Whatever we accept, the generated decoder must read in the same way.
func FuzzReadPage(fuzz *testing.F) {
	fuzz.Add(encodings(fuzz)[0][len(protobufMagic):])
	fuzz.Fuzz(func(t *testing.T, envelope []byte) {
		got, err := podNames(strings.NewReader(protobufMagic + string(envelope)))
		var unknown runtime.Unknown
		var list corev1.PodList
		if err != nil || unknown.Unmarshal(envelope) != nil || list.Unmarshal(unknown.Raw) != nil {
			return
		}
		var want []string
		for _, pod := range list.Items {
			want = append(want, pod.Name)
		}
		if !slices.Equal(got.records, want) || got.next != list.Continue {
			t.Fatalf("read %q and %q, want %q and %q", got.records, got.next, want, list.Continue)
		}
	})
}
