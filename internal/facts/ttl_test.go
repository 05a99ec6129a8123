package facts

import (
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestParseTTL(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "0s": 0, "90s": 90 * time.Second, "15m": 15 * time.Minute, "36h": 36 * time.Hour, "7d": 7 * day,
		"2w":    14 * day,
		"1d12h": 36 * time.Hour, " 1d 12h\n": 36 * time.Hour, "7D": 7 * day, "1H30M": 90 * time.Minute,
		"010m":  10 * time.Minute,
		"never": time.Duration(Never), " Never ": time.Duration(Never),
	} {
		if got, err := ParseTTL(text); err != nil || got != TTL(want) {
			t.Errorf("ParseTTL(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "unit", "3600": "unit", "-1h": "unit", "1h30": "unit",
		"1.5h": "whole", "1y": "unit", "1mo": "unit", "500ms": "unit",
		"6M": "months", "99999999999999999999s": "too long", "16000w": "too long", "15000w15000w": "too long",
	} {
		if got, err := ParseTTL(text); err == nil || !strings.Contains(err.Error(), want) || got != Never {
			t.Errorf("ParseTTL(%q) = %v, %v; want never and an error with %q", text, got, err, want)
		}
	}
}

func FuzzParseTTL(f *testing.F) {
	for _, seed := range []string{"0", "never", "1d12h", " 2 W ", "15250w", "-1s", "1ſ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ttl, err := ParseTTL(text)
		if ttl < 0 || (err != nil && ttl != Never) || (ttl == 0 && strings.ContainsAny(text, "123456789")) {
			t.Fatalf("ParseTTL(%q) = %d, %v", text, ttl, err)
		}
		if again, err := ParseTTL(ttl.String()); err != nil || again != ttl {
			t.Fatalf("%q was written as %q, and read back as %v, %v", text, ttl, again, err)
		}
	})
}

func TestReadMetadata(t *testing.T) {
	type set = map[string]string
	for value, want := range map[string]bool{
		"true": true, "": true, "no": true, "0": true, "false": false, "\tFalse\n": false,
	} {
		label, annotation := metadataOf(set{KeepKey: value}, nil), metadataOf(nil, set{KeepKey: value})
		if label.Keep != want || annotation.Keep != want {
			t.Errorf("keep=%q pins as a label: %v, as an annotation: %v", value, label.Keep, annotation.Keep)
		}
	}
	if !metadataOf(set{KeepKey: "true"}, set{KeepKey: "false"}).Keep {
		t.Error("an annotation lifted a label's pin")
	}
	got := metadataOf(nil, set{TTLKey: "0", FailedTTLKey: " 7D"})
	want := Metadata{TTL: (ExplicitTTL{TTLKey, TTL(0)}), FailedTTL: ExplicitTTL{FailedTTLKey, TTL(7 * day)}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("metadata = %+v, want %+v", got, want)
	}
	for _, value := range []string{"", "3600", strings.Repeat("x", 200_000)} {
		got := metadataOf(nil, set{TTLKey: "1h", FailedTTLKey: value})
		if !strings.HasPrefix(got.Mistake, FailedTTLKey) || len(got.Mistake) > 200 || got.FailedTTL.Key != "" {
			t.Errorf("failed-ttl=%.20q gave %+v", value, got)
		}
	}
}

func metadataOf(labels, annotations map[string]string) Metadata {
	return noKeys.metadata(&metav1.ObjectMeta{Labels: labels, Annotations: annotations})
}
