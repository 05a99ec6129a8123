package policy

import (
	"encoding"
	"testing"
)

func TestValuesThatWouldDeleteTooMuchAreRefused(t *testing.T) {
	for _, c := range []struct {
		target    encoding.TextUnmarshaler
		good, bad []string
	}{
		{new(Count), []string{"0", "7"}, []string{"-1", "x"}},
		{new(Percent), []string{"0", "100 %"}, []string{"101"}},
		{new(PendingTTL), []string{"5m", "never"}, []string{"0", "4m59s", "soon"}},
		{new(Included), []string{"a,", "[ab]x", "x"}, []string{",", "[prod]"}},
	} {
		for _, text := range c.good {
			if err := c.target.UnmarshalText([]byte(text)); err != nil {
				t.Errorf("%T %q: %v", c.target, text, err)
			}
		}
		for _, text := range c.bad {
			if c.target.UnmarshalText([]byte(text)) == nil {
				t.Errorf("%T takes %q", c.target, text)
			}
		}
	}
}

func TestWhatTheSettingsAskARunToRead(t *testing.T) {
	s := defaults()
	s.ExcludeNamespaces = Globs{"prod"}
	if s.Covers(Namespace{Name: "prod", Selected: true}) || !s.Covers(Namespace{Name: "ci", Selected: true}) {
		t.Error("it covers the wrong namespace")
	}
	if s.JudgesPending() || s.GivesJobsTTL() || s.Namespaces.Plain() || !s.ExcludeNamespaces.Plain() {
		t.Error("the defaults ask for too much")
	}
	for _, key := range []Key{PodsPendingTTL, JobsPendingTTL} {
		if !s.With(set(key, "1h")).JudgesPending() {
			t.Errorf("with %s, no Pending pod is listed", key)
		}
	}
}

func TestOnlyTTLsAndOwnersCanBeChanged(t *testing.T) {
	for key, value := range map[Key]string{Owners: "a.b", FinishedOwners: "a.b", MaxTTL: "1d1s"} {
		if got := set(key, value).Value(); !key.Changeable() || got != value {
			t.Errorf("%s gave %q", key, got)
		}
	}
	if Key("namespaces").Changeable() {
		t.Error("an override could widen the scope")
	}
}

func TestOurBarePrefixIsAMistake(t *testing.T) {
	if ReadMarks(nil, map[string]string{"pod-cleanup/": "true"}).Mistake == "" {
		t.Error("the object would go")
	}
}
