package report

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
)

// ObjectOf converts a decision into the record that the log and the history use.
func ObjectOf(v *policy.Decision) history.Object {
	e := &v.Evidence
	o := history.Object{
		Kind:      v.Kind.String(),
		Namespace: v.Namespace,
		Name:      v.Name,
		Reason:    string(v.Reason),
		Outcome:   v.Outcome.String(),
		Finished:  v.FinishedAt,
		UID:       string(v.UID),
		Node:      e.Node,
		Cause:     cmp.Or(e.Causes...),
		Causes:    v.Causes(),
		Message:   e.Message,
		Container: e.Container,
		Image:     e.Image,
		ExitCode:  e.ExitCode,
	}
	if owner := v.MainOwner(); owner != nil {
		o.Owner = owner.String()
	}
	if v.Override != nil {
		o.Override = v.Override.Name
	}
	if v.IsDue() && v.Reason != policy.Requested {
		o.TTLFrom = ttlSource(v.Rationale)
	}
	if o.TTLFrom != "" && !v.ExpiresAt.IsZero() {
		o.TTL = v.TTL.String()
	}
	return o
}

func ttlSource(r policy.Rationale) string {
	switch {
	case r.Capped:
		return string(policy.MaxTTL)
	case r.Source.IsInherited():
		return string(r.Key) + " on " + places[r.Source]
	}
	return string(r.Key)
}

// identityAttrs returns the attributes that every log record about an object has.
func identityAttrs(o history.Object) []slog.Attr {
	return []slog.Attr{
		slog.String("kind", o.Kind), slog.String("namespace", o.Namespace), slog.String("name", o.Name),
		slog.String("reason", o.Reason), optional("override", o.Override),
	}
}

// outcomeAttrs returns the attributes for an object's outcome, finish time and owner.
func outcomeAttrs(o history.Object) []slog.Attr {
	return []slog.Attr{slog.String("outcome", o.Outcome), timestamp("finished", o.Finished), optional("owner", o.Owner)}
}

// deletionAttrs returns the details that are logged with a deletion, since they can't be looked up afterwards.
func deletionAttrs(o history.Object) []slog.Attr {
	return append(outcomeAttrs(o), optional("uid", o.UID), optional("node", o.Node), optional("cause", o.Cause),
		optional("message", o.Message), optional("container", o.Container), optional("image", o.Image),
		optional("exitCode", o.ExitCode), optional("pods", o.Pods), optional("ttl", o.TTL), optional("ttlFrom", o.TTLFrom),
		optional("version", o.Version))
}

// causeWords describes how an object finished. It returns an empty string if the object completed normally.
func causeWords(o history.Object) string {
	if o.Cause == "" || o.Cause == "Completed" {
		return ""
	}
	words := "Cause: " + o.Cause
	if o.ExitCode != 0 {
		words += fmt.Sprintf(", exit code %d in %s", o.ExitCode, o.Container)
	}
	if o.Node != "" {
		words += ", on " + o.Node
	}
	return words + ". " + o.Message
}

func timestamp(key string, t time.Time) slog.Attr {
	if t.IsZero() {
		return slog.Attr{}
	}
	return slog.String(key, t.Format(time.RFC3339))
}

// optional returns an attribute that is omitted from the log record if the value is the zero value.
func optional[T comparable](key string, value T) slog.Attr {
	if value == *new(T) {
		return slog.Attr{}
	}
	return slog.Any(key, value)
}
