package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/release"
)

// This file finds the two sets of settings that diff compares.

type side struct {
	*config.Config
	values  config.Values
	release *release.Release // nil where the settings are no CronJob's
	// idle says why the side deletes nothing, whatever its values.
	idle string
}

func (a *app) sides(ctx context.Context) (old, next side, err error) {
	if a.flags.manifests != "" {
		if next.release, err = a.releaseInManifests(ctx); err != nil {
			return old, next, fmt.Errorf("-f %.200s: %w", a.flags.manifests, err)
		}
		// The other settings that are given are for this command, such as --rate.
		if err = next.load(a.given.Of(config.Decides)); err != nil {
			return old, next, err
		}
	}
	switch {
	case a.flags.installed || a.flags.cronJob != "":
		old.release, err = a.namedRelease(ctx)
	case next.release == nil:
		old.release, err = a.usualRelease(ctx, config.Values{})
	case !a.flags.defaults:
		old.release, err = a.getRelease(ctx, next.release.String())
	}
	if next.release == nil {
		next.release = old.release
		err = cmp.Or(err, next.load(a.given))
	} else if old.release == nil && !a.flags.defaults {
		old.idle = "No CronJob " + next.release.String() + " is installed"
	}
	if err = cmp.Or(err, old.read()); err != nil {
		return old, next, err
	}
	// The old settings may be wrong, since the change may be what mends them.
	if old.Config, err = old.values.Load(); err != nil {
		old.idle = fmt.Sprintf("A run refuses the settings of %s (%v)", old.release, err)
	}
	if old.idle != "" {
		old.Config = &config.Config{}
		old.Scope = policy.Scope{Namespaces: next.Namespaces, ExcludeNamespaces: policy.Globs{"*"}}
	}
	return old, next, nil
}

// read lets no flag stand in for a value in a Secret: it would hide a change.
func (s *side) read() (err error) {
	if s.release != nil {
		s.values, err = s.release.Values(config.Values{})
	}
	return err
}

func (s *side) load(changes config.Values) (err error) {
	if err = s.read(); err == nil {
		s.values = s.values.With(changes)
		s.Config, err = s.values.Load()
	}
	return err
}

// releaseInManifests returns the one CronJob of ours in the file that -f names.
func (a *app) releaseInManifests(ctx context.Context) (*release.Release, error) {
	file, err := untilStopped(ctx, func() (text []byte, err error) {
		input := a.stdin
		if a.flags.manifests != "-" {
			if input, err = os.Open(a.flags.manifests); err != nil {
				return nil, err
			}
			defer input.Close()
		}
		return io.ReadAll(io.LimitReader(input, release.MaxManifests+1))
	})
	if err != nil {
		return nil, err
	}
	r, err := release.FromManifests(file)
	if err == nil {
		r.Namespace = cmp.Or(r.Namespace, a.access.Namespace()) // as kubectl apply has it
	}
	return r, err
}

func (s side) isPaused() bool { return s.release != nil && (s.DryRun || s.release.IsSuspended()) }

// beginsToDelete reports whether more is deleted although no verdict need change.
func beginsToDelete(old, next side) bool {
	capRaised := cmp.Or(next.MaxDeletions, math.MaxInt) > cmp.Or(old.MaxDeletions, math.MaxInt)
	return !next.isPaused() && (old.isPaused() || capRaised) && old.idle == ""
}
