package history

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func packed(text string) []byte {
	var data bytes.Buffer
	packer := gzip.NewWriter(&data)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return data.Bytes()
}

func unpacked(t *testing.T, data []byte) string {
	unpacker, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unpacker)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The sample is what users have stored, so it never changes. A later format must still read all of it.
func TestFormat1IsReadWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/format-1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	h, err := decode(packed(string(sample)))
	if err != nil {
		t.Fatal(err)
	}
	if pod := h.Objects[1]; pod.ExitCode != 137 || !pod.Time.Equal(time.Date(2026, 3, 1, 12, 0, 1, 0, time.UTC)) {
		t.Errorf("the pod is %+v", pod)
	}
	again, _ := h.encode()
	if diff := cmp.Diff(string(sample), unpacked(t, again)); diff != "" {
		t.Errorf("once it is written again:\n%s", diff)
	}
}

func TestWhatCannotBeUnderstoodIsAnError(t *testing.T) {
	const head = `{"format":1}` + "\n"
	whole := packed(head + `{"run":{"id":"a"}}`)
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"no gzip":          {[]byte("some text"), "damaged"},
		"cut short":        {whole[:len(whole)-5], "damaged"},
		"no lines":         {packed(""), "damaged"},
		"no JSON":          {packed(head + "oops"), "damaged: line 2"},
		"a wrong type":     {packed(head + `{"run":{"deleted":"all"}}`), "damaged: line 2"},
		"no format":        {packed(`{"run":{}}`), "there is no format"},
		"a later format":   {packed(`{"format":2}` + "\n[1]"), "format 2, of a later version"},
		"one endless text": {packed(head + `{"run":{"error":"` + strings.Repeat("a", 9<<20) + `"}}`), "damaged: line 2"},
		"endless texts": {
			packed(head + strings.Repeat(`{"run":{"error":"`+strings.Repeat("a", 9000)+`"}}`+"\n", 1000)),
			"more than 8 MiB",
		},
		"endless lines": {packed(head + strings.Repeat(`{"object":{}}`+"\n", 30_000)), "20,000 lines"},
	} {
		if _, err := decode(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %q", name, err, c.want)
		}
	}
}

func TestARecordIsBoundedOnReading(t *testing.T) {
	crafted := `{"object":{"image":"` + strings.Repeat("a", 9000) + `","causes":[` + strings.Repeat(`"",`, 9000) + `""]}}`
	h, err := decode(packed(`{"format":1}` + "\n" + crafted))
	if err != nil || cap(h.Objects[0].Causes) > 2*maxCauses || len(h.Objects[0].Image) != maxTextBytes {
		t.Errorf("%.300v, %v", h, err)
	}
}
