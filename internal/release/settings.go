package release

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/invocation"
)

// Describe returns what the package invocation needs to know about the release.
func (r *Release) Describe() *invocation.Release {
	values, unread, err := r.read()
	return &invocation.Release{
		NamespacedName:   types.NamespacedName{Namespace: r.Namespace, Name: r.Name},
		Settings:         values,
		Unread:           unread,
		Unreadable:       err,
		HistoryConfigMap: r.history(),
		Suspended:        r.IsSuspended(),
		Schedule:         r.Spec.Schedule,
		TimeZone:         ptr.Deref(r.Spec.TimeZone, ""),
	}
}

// read returns the settings that the CronJob sets directly. It returns separately those that it can't read, because
// they come from valueFrom or from another environment variable.
func (r *Release) read() (values, unread config.Values, err error) {
	c, err := r.container()
	for _, variable := range c.Env {
		v, unknown := config.Lookup(variable.Name)
		if err == nil {
			err = unknown
		}
		if v == nil {
			continue
		}
		// Kubernetes replaces $(NAME) with the value of another environment variable, and $$ with $.
		from := config.Value{Text: strings.ReplaceAll(variable.Value, "$$", "$"), Origin: "the CronJob's " + v.Name}
		*v.In(&values), *v.In(&unread) = from, config.Value{}
		if variable.ValueFrom != nil || strings.Contains(strings.ReplaceAll(variable.Value, "$$", ""), "$(") {
			*v.In(&values), *v.In(&unread) = config.Value{}, from
		}
	}
	return values, unread, err
}

func (r *Release) container() (corev1.Container, error) {
	const instead = "give its settings as flags instead"
	isOurs := func(v corev1.EnvVar) bool { return strings.HasPrefix(v.Name, config.Prefix) }
	mayAddOurs := func(from corev1.EnvFromSource) bool {
		shared := min(len(from.Prefix), len(config.Prefix))
		return from.Prefix[:shared] == config.Prefix[:shared]
	}
	for _, c := range r.containers() {
		switch {
		case !slices.ContainsFunc(c.Env, isOurs):
		case len(c.Args) > 0 || len(c.Command) > 1:
			return c, errors.New("it has arguments, which are not read: " + instead)
		case slices.ContainsFunc(c.EnvFrom, mayAddOurs):
			return c, errors.New("it takes environment variables from a Secret or a ConfigMap with envFrom, " +
				"which are not read: " + instead)
		default:
			return c, nil
		}
	}
	const problem = "it sets no CLEANUP_ environment variable, so it is not a release of pod-cleanup"
	return corev1.Container{}, errors.New(problem)
}

// history returns the ConfigMap with the release's history. It must be in the CronJob's own namespace, so that the
// author of a CronJob can't make us read a ConfigMap in another namespace.
func (r *Release) history() (configMap types.NamespacedName) {
	c, _ := r.container()
	for _, v := range c.Env {
		if name, _ := config.ParseName(v.Value); v.Name == invocation.HistoryVariable && name.Namespace == r.Namespace {
			configMap = name
		}
	}
	return configMap
}
