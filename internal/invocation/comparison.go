package invocation

import (
	"cmp"
	"fmt"
	"math"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// Side is one of the two sets of settings that diff compares.
type Side struct {
	*config.Config
	Values config.Values
	// Release is nil if the settings do not belong to a CronJob.
	Release *Release
	// Idle says why these settings delete nothing, whatever their values are.
	Idle string
}

// IsPaused reports whether the side is a release that is a dry run or is suspended.
func (s Side) IsPaused() bool { return s.Release != nil && !s.Release.isDeleting() }

// resolveDiff previews a change of values, so a later source replaces even exclusions and selectors.
func (inv *Invocation) resolveDiff() error {
	old, err := inv.installedSide()
	if err != nil {
		return err
	}
	inv.Release = cmp.Or(inv.found.Proposed, old.Release)
	if inv.New, err = inv.newSide(inv.Release); err != nil {
		return err
	}
	if err := inv.load(inv.New.Values.Of(config.Decides, config.Pace).With(inv.given)); err != nil {
		return err
	}
	if old.Idle != "" {
		old.Config = &config.Config{}
		old.Scope = policy.Scope{Namespaces: inv.Namespaces, ExcludeNamespaces: policy.Globs{"*"}}
	}
	inv.Old = old
	return nil
}

func (inv *Invocation) newSide(r *Release) (Side, error) {
	values, err := readableValues(r)
	if err != nil {
		return Side{}, err
	}
	changes := inv.given
	if inv.Line.Filename != "" { // Settings such as --rate are then meant for this command.
		changes = changes.Of(config.Decides)
	}
	side := Side{Release: r, Values: values.With(changes)}
	side.Config, err = side.Values.Load()
	return side, err
}

func (inv *Invocation) installedSide() (old Side, err error) {
	proposed := inv.found.Proposed
	switch {
	case inv.Line.namesRelease():
		old.Release, err = inv.namedRelease()
	case proposed == nil:
		old.Release, err = inv.onlyRelease(config.Values{})
	case inv.found.Named == nil && !inv.Line.Defaults:
		old.Idle = "No CronJob " + proposed.String() + " is installed"
	default:
		old.Release = inv.found.Named
	}
	if err != nil {
		return old, err
	}
	if old.Values, err = readableValues(old.Release); err != nil {
		return old, err
	}
	// The old settings may be invalid, because the change may be what corrects them.
	if old.Config, err = old.Values.Load(); err != nil {
		old.Idle = fmt.Sprintf("A run refuses the settings of %s (%v)", old.Release, err)
	}
	return old, nil
}

// readableValues returns a release's settings. Unlike in other commands, a flag can't replace a value that is in a
// Secret, because that would hide a change.
func readableValues(r *Release) (config.Values, error) {
	if r == nil {
		return config.Values{}, nil
	}
	return r.values(config.Values{})
}

// BeginsToDelete reports whether diff's new settings delete more even if no decision changes.
func (inv *Invocation) BeginsToDelete() bool {
	if inv.New.IsPaused() || inv.Old.Idle != "" {
		return false
	}
	raisesLimit := cmp.Or(inv.New.MaxDeletions, math.MaxInt) > cmp.Or(inv.Old.MaxDeletions, math.MaxInt)
	return inv.Old.IsPaused() || raisesLimit
}

func (inv *Invocation) introduceDiff() string {
	to, hint := "the same", ""
	if inv.found.Proposed != nil {
		to = "those of the manifests"
	} else if inv.changes() == "" {
		hint = " Nothing was given to compare: add -f, or a setting such as --pods-failed-ttl 1h."
	}
	return fmt.Sprintf(
		"Using %s, to compare %s with %s%s.%s",
		inv.Cluster,
		settingsOf(inv.Old.Release),
		to,
		inv.changes(),
		hint,
	)
}
