package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/release"
)

// This file chooses the release that a command goes by.

const nameIt = "--from-cronjob NAMESPACE/NAME"

// namedRelease returns the one that --from-cronjob or --installed names, or nil without those flags.
func (a *app) namedRelease(ctx context.Context) (*release.Release, error) {
	if a.flags.cronJob != "" {
		named, err := a.getRelease(ctx, a.flags.cronJob)
		if err == nil && named == nil {
			err = failure{fmt.Errorf("the CronJob %s was not found: kubectl get cronjobs -A lists them", a.flags.cronJob)}
		}
		return named, err
	}
	if !a.flags.installed {
		return nil, nil
	}
	switch releases, err := a.visibleReleases(ctx); {
	case err != nil:
		return nil, err
	case len(releases) == 0:
		return nil, failure{errors.New("no release was found. If you may not list all CronJobs, use " + nameIt)}
	case len(releases) > 1:
		return nil, failure{errors.New(several(releases))}
	default:
		return releases[0], nil
	}
}

func several(releases []*release.Release) string {
	return "Several releases are installed: " + release.Names(releases) + ". To go by one, use " + nameIt + "."
}

// getRelease returns nil where there is no such CronJob.
func (a *app) getRelease(ctx context.Context, text string) (*release.Release, error) {
	namespace, name, invalid := config.ParseName(text)
	c, err := a.connectWith(a.given.Parse())
	if err = cmp.Or(invalid, err); err != nil {
		return nil, err
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	found, err := release.Get(ctx, c.client.Reader, namespace, name)
	return found, asFailure(err)
}

// visibleReleases lists those of the cluster, or else of the context's namespace, as far as the user may.
func (a *app) visibleReleases(ctx context.Context) ([]*release.Release, error) {
	c, err := a.connectWith(a.given.Parse())
	if err != nil || a.flags.defaults {
		return nil, err
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	for _, namespace := range []string{kube.AllNamespaces, a.access.Namespace()} {
		if releases, err := release.List(ctx, c.client.Reader, namespace); !errors.Is(err, kube.ErrRefused) {
			return releases, asFailure(err)
		}
	}
	return nil, nil
}

// usualRelease is for the commands that only look, where no flag names a release.
// It returns the only one that the user can see, if its settings can be read.
func (a *app) usualRelease(ctx context.Context, standIns config.Values) (*release.Release, error) {
	releases, err := a.visibleReleases(ctx)
	switch {
	case len(releases) == 0:
		return nil, err
	case len(releases) > 1:
		return nil, a.doWithoutRelease(several(releases))
	}
	usual := releases[0]
	values, err := usual.Values(standIns)
	if err == nil {
		_, err = values.Of(config.Decides).With(standIns).Load()
	}
	if err != nil {
		return nil, a.doWithoutRelease(fmt.Sprintf("WARNING: the settings of the release %s are ignored: %v", usual, err))
	}
	return usual, nil
}

// doWithoutRelease refuses to print values, which would drop the release's own lists and shorten its TTLs.
func (a *app) doWithoutRelease(why string) error {
	a.say(why)
	if a.flags.output == asValues {
		return errors.New("these values could undo a release's own. For values to lay over the defaults, add --defaults")
	}
	return nil
}

// boundsOfReleases has what each release leaves out. Anyone who can make a CronJob can forge a release,
// so one that was not asked for only ever makes delete keep more.
func (a *app) boundsOfReleases(ctx context.Context) (map[string]policy.Scope, error) {
	releases, err := a.visibleReleases(ctx)
	bounds := map[string]policy.Scope{}
	for _, r := range releases {
		values, unread := r.Values(config.Values{})
		c, invalid := values.Of(config.Decides).Parse()
		if err := cmp.Or(unread, invalid); err != nil {
			return nil, fmt.Errorf("can't tell what the release %s leaves out (%w). To ignore releases, add --defaults", r, err)
		}
		c.Namespaces = nil // where a release doesn't clean, another may
		if !reflect.ValueOf(c.Scope).IsZero() {
			bounds[r.String()] = c.Scope
			a.say("What the release " + r.String() + " excludes or doesn't select stays. To ignore it, add --defaults.")
		}
	}
	return bounds, err
}
