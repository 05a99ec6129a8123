package invocation

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// Release is what a command line needs to know about a CronJob that runs pod-cleanup.
type Release struct {
	types.NamespacedName
	// Settings has what the CronJob sets. Unread has the settings that it takes from a Secret or a ConfigMap.
	Settings, Unread config.Values
	// Unreadable says why none of its settings can be trusted, if that is so.
	Unreadable       error
	HistoryConfigMap types.NamespacedName

	Suspended          bool
	Schedule, TimeZone string
}

// UsualRelease is where the README installs the chart.
var UsualRelease = types.NamespacedName{Namespace: "pod-cleanup", Name: "pod-cleanup"}

// Releases is the result of a Search.
type Releases struct {
	// Listed has every release that the user can see.
	Listed []*Release
	// Incomplete is true if the user may not list the CronJobs of the whole cluster.
	Incomplete bool
	// Named is the CronJob of Search.Get, or nil if it does not exist.
	Named *Release
	// Proposed is the release in the manifests of diff -f.
	Proposed *Release
}

// IncompleteSearch is what the first line of output says if Releases.Incomplete is true.
const IncompleteSearch = "You may not list the CronJobs of all namespaces, so a release may have been missed."

// Search says which releases a command line depends on.
type Search struct {
	// Get is a CronJob to read. Its name is empty if there is none.
	Get types.NamespacedName
	// List asks for every release. If that is forbidden, look in Namespaces.
	List       bool
	Namespaces policy.Globs
	// Config has the rate, the timeout and the logging for these requests.
	Config *config.Config

	parsed *Invocation
}

// SearchFor checks a command line, and says which releases to find before calling Resolve.
func SearchFor(line CommandLine, env Environment) (search Search, err error) {
	inv := &Invocation{Line: line, env: env}
	if err := inv.parse(); err != nil {
		return search, err
	}
	if line.FromCronJob != "" {
		if search.Get, err = config.ParseName(line.FromCronJob); err != nil {
			return search, fmt.Errorf("--from-cronjob %w", err)
		}
	}
	search.List = inv.needsEveryRelease()
	search.Namespaces = append(policy.Globs{env.Namespace}, inv.Selection.Namespaces...)
	search.Config, search.parsed = inv.Config, inv
	return search, nil
}

// WithProposed is for diff -f. It checks the settings in the manifests. Unless a flag says otherwise, diff compares
// them with those of the CronJob of the same name.
func (s Search) WithProposed(proposed *Release) (Search, error) {
	if line := s.parsed.Line; !line.namesRelease() && !line.Defaults {
		s.Get = proposed.NamespacedName
	}
	_, err := s.parsed.newSide(proposed)
	return s, err
}

func (inv *Invocation) needsEveryRelease() bool {
	line := inv.Line
	if line.Installed || line.Defaults {
		return line.Installed
	}
	switch line.Command {
	case Delete, Overview: // Every release protects, and overview counts what a delete command would delete.
		return true
	case Run:
		return line.FromCronJob == "" && inv.isStartedByPerson()
	case Settings:
		return false
	default:
		return line.FromCronJob == "" && line.Filename == ""
	}
}

// namedRelease returns the release of --from-cronjob or --installed, or nil without those flags.
func (inv *Invocation) namedRelease() (*Release, error) {
	line, listed := inv.Line, inv.found.Listed
	switch {
	case line.FromCronJob != "" && inv.found.Named == nil:
		return nil, NotFoundError("the CronJob " + line.FromCronJob + " was not found: kubectl get cronjobs -A lists them")
	case line.FromCronJob != "":
		return inv.found.Named, nil
	case !line.Installed:
		return nil, nil
	case len(listed) == 0:
		return nil, NotFoundError("no release was found. If you may not list all CronJobs, use " + nameIt)
	case len(listed) > 1:
		return nil, NotFoundError(several(listed))
	}
	return listed[0], nil
}

// ChosenReleases returns the release of --from-cronjob, or else every release that the user can see.
func (inv *Invocation) ChosenReleases() []*Release {
	if inv.found.Named != nil {
		return []*Release{inv.found.Named}
	}
	return inv.found.Listed
}

// ReleaseInQuestion is the release in use, or else the only one, whose settings may be invalid. It may be nil.
func (inv *Invocation) ReleaseInQuestion() *Release {
	if inv.Release == nil && len(inv.found.Listed) == 1 {
		return inv.found.Listed[0]
	}
	return inv.Release
}

const nameIt = "--from-cronjob NAMESPACE/NAME"

func several(releases []*Release) string {
	return "Several releases are installed: " + ReleaseNames(releases) + ". To use one, add " + nameIt + "."
}

// ReleaseNames names the first ten releases.
func ReleaseNames(releases []*Release) string {
	const shown = 10
	var names []string
	for _, r := range releases[:min(len(releases), shown)] {
		names = append(names, r.String())
	}
	if len(releases) > shown {
		names = append(names, "others")
	}
	return strings.Join(names, ", ")
}

// onlyRelease returns the only release that the user can see, if its settings are valid with the given ones on top.
func (inv *Invocation) onlyRelease(given config.Values) (*Release, error) {
	listed := inv.found.Listed
	if len(listed) == 0 {
		return nil, nil
	}
	if len(listed) > 1 {
		return nil, inv.doWithoutRelease(several(listed))
	}
	values, err := listed[0].values(given)
	if err == nil {
		_, err = values.Of(config.Decides).Merge(given).Load()
	}
	if err == nil {
		_, err = config.Values{Namespaces: values.Namespaces}.Parse() // -n does not replace this one.
	}
	if err != nil {
		return nil, inv.doWithoutRelease(
			fmt.Sprintf("WARNING: the settings of the release %s are ignored: %v", listed[0], err),
		)
	}
	return listed[0], nil
}

// doWithoutRelease refuses to print values, which would drop the release's own lists and shorten its TTLs.
func (inv *Invocation) doWithoutRelease(why string) error {
	if inv.Output == Values {
		return errors.New(why + " Without the release's settings, these values could undo its own. " +
			"For values that apply to the default settings, add --defaults")
	}
	inv.note(why)
	return nil
}

// values returns what the release sets. It refuses a deciding setting that it can't see, unless one is given instead.
func (r *Release) values(given config.Values) (config.Values, error) {
	if r.Unreadable != nil {
		return config.Values{}, fmt.Errorf("the CronJob %s: %w", r, r.Unreadable)
	}
	for _, v := range r.Unread.Of(config.Decides).Given() {
		if !v.In(&given).IsGiven() {
			return config.Values{}, fmt.Errorf("%w. Its flag is --%s", r.errUnread(v), v.Flag())
		}
	}
	return r.Settings, nil
}

// checkScopeIsReadable is for a command that deletes. A flag only adds to the release's exclusions and selectors, and
// stays inside its namespaces, so no flag can take the place of those.
func (r *Release) checkScopeIsReadable() error {
	for _, v := range r.Unread.Given() {
		if v.AddsUp || v.Key == "namespaces" {
			return fmt.Errorf("%w. Use --defaults instead, and give every setting as a flag, such as --%s",
				r.errUnread(v), v.Flag())
		}
	}
	return nil
}

func (r *Release) errUnread(v config.Variable) error {
	return fmt.Errorf(
		"the CronJob %s: %s comes from a Secret, a ConfigMap or another variable, which is not read",
		r,
		v.Name,
	)
}
