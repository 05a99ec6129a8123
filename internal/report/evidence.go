package report

import (
	"log/slog"
	"time"

	"pod-cleanup/internal/policy"
)

// evidence is what a deletion's record says of how the object ended, since nothing else will be left.
func evidence(r *policy.Record) []slog.Attr {
	attrs := []slog.Attr{
		slog.String("outcome", r.Outcome.String()),
		timestamp("finished", r.Finished),
		slog.String("uid", string(r.UID)),
		optional("owner", mainOwner(r)),
		optional("node", r.Evidence.Node),
		optional("cause", r.Evidence.Cause),
		optional("message", r.Evidence.Message),
		optional("container", r.Evidence.Container),
	}
	if r.Evidence.Container != "" {
		attrs = append(attrs, slog.Int("exitCode", int(r.Evidence.ExitCode)))
	}
	return attrs
}

// mainOwner is the controller, or else the first owner, as Kind/name.
func mainOwner(r *policy.Record) (owner string) {
	for _, o := range r.Owners {
		if owner == "" || o.Controller {
			owner = o.String()
		}
	}
	return owner
}

func timestamp(key string, t time.Time) slog.Attr {
	return slog.String(key, t.UTC().Format(time.RFC3339))
}

// optional is left out of its record where the value is empty.
func optional(key, value string) slog.Attr {
	if value == "" {
		return slog.Attr{}
	}
	return slog.String(key, value)
}
