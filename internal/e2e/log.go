//go:build cluster || node

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

// Counts are the summary's numbers.
type Counts struct {
	Deleted, Skipped, Failed, Remaining, Unjudged int
}

// Record is one line of the JSON log, with its keys spelt as the manual spells them.
type Record struct {
	Level     string         `json:"level"`
	Msg       string         `json:"msg"`
	Kind      string         `json:"kind"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Reason    string         `json:"reason"`
	Outcome   string         `json:"outcome"`
	Finished  time.Time      `json:"finished"`
	UID       string         `json:"uid"`
	Owner     string         `json:"owner"`
	Override  string         `json:"override"`
	Node      string         `json:"node"`
	Cause     string         `json:"cause"`
	Message   string         `json:"message"`
	Container string         `json:"container"`
	Image     string         `json:"image"`
	ExitCode  int            `json:"exitCode"`
	Due       time.Time      `json:"due"`
	Error     string         `json:"error"`
	Hint      string         `json:"hint"`
	Limit     string         `json:"limit"`
	Excess    int            `json:"excess"`
	DryRun    bool           `json:"dryRun"`
	Kept      map[string]int `json:"kept"`
	WithOwner int            `json:"withOwner"`
	Pods      int            `json:"pods"`
	TTL       string         `json:"ttl"`
	TTLFrom   string         `json:"ttlFrom"`
	Version   string         `json:"version"`
	Counts
}

// Records are a log, or a part of one.
type Records []Record

// ParseLog reads a log in JSON.
func ParseLog(t *testing.T, log string) (all Records) {
	t.Helper()
	for line := range strings.Lines(log) {
		var r Record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v in the log line %q", err, line)
		}
		all = append(all, r)
	}
	return all
}

// With picks the records that have the message.
func (all Records) With(msg string) Records {
	return slices.DeleteFunc(slices.Clone(all), func(r Record) bool { return r.Msg != msg })
}

// Decisions lists the records as "Kind/name reason".
func (all Records) Decisions() (list []string) {
	for _, r := range all {
		list = append(list, r.Kind+"/"+r.Name+" "+r.Reason)
	}
	return list
}

// In picks the records about one namespace.
func (all Records) In(namespace string) Records {
	return slices.DeleteFunc(slices.Clone(all), func(r Record) bool { return r.Namespace != namespace })
}

// Errors lists the errors, one a line.
func (all Records) Errors() (text string) {
	for _, r := range all {
		text += r.Error + "\n"
	}
	return text
}
