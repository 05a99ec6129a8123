package policy

import (
	"cmp"
	"slices"
	"strings"
)

// Cause is how an object ended: the cause in its log record, or else Completed or Unknown.
// For one that has not ended, it is why that waits, if it does.
func (r *Record) Cause() string {
	switch {
	case !r.Ended():
		return r.Evidence.Cause
	case r.Failure:
		return cmp.Or(r.Evidence.Cause, "Unknown") // as a filter, Failed would choose every failure
	}
	return cmp.Or(r.Evidence.Cause, "Completed")
}

// Causes lists Cause, and then any others that a pod has.
func (r *Record) Causes() []string { return append([]string{r.Cause()}, r.OtherCauses...) }

// HasCause reports whether one of the words, in any letter case, is a cause or its outcome.
func (r *Record) HasCause(words ...string) bool {
	causes := r.Causes()
	if r.Ended() {
		causes = append(causes, r.Outcome.String())
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(causes, func(cause string) bool { return strings.EqualFold(word, cause) })
	})
}
