package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/history"
)

// Values returns what the CronJob sets. It refuses whatever could set a verdict without our seeing it,
// unless that setting is among the stand-ins.
func (r *Release) Values(standIns config.Values) (config.Values, error) {
	values, unread, err := r.read()
	for _, v := range unread.Of(config.Decides).Given() {
		if err == nil && !v.In(&standIns).IsGiven() {
			const problem = "%s comes from a Secret, a ConfigMap or another variable, which is not read. Its flag is --%s"
			err = fmt.Errorf(problem, v.Name, v.Flag())
		}
	}
	if err != nil {
		return values, fmt.Errorf("the CronJob %s: %w", r, err)
	}
	return values, nil
}

// read returns the settings that the CronJob states, and those that it takes from elsewhere.
func (r *Release) read() (values, unread config.Values, err error) {
	c, err := r.container()
	for _, variable := range c.Env {
		v, unknown := config.Lookup(variable.Name)
		err = cmp.Or(err, unknown)
		if v == nil {
			continue
		}
		// Kubernetes puts another variable in place of $(NAME), and $ in place of $$.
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
			return c, errors.New("it takes variables from a Secret or a ConfigMap with envFrom, which are not read: " + instead)
		default:
			return c, nil
		}
	}
	return corev1.Container{}, errors.New("it sets no CLEANUP_ variable, so it is no release of pod-cleanup")
}

// History is where the release keeps it. Anyone can make a CronJob, so that is never in another namespace.
func (r *Release) History() (place history.Place) {
	c, _ := r.container()
	for _, v := range c.Env {
		if namespace, name, _ := config.ParseName(v.Value); v.Name == history.Variable && namespace == r.Namespace {
			place = history.Place{Namespace: namespace, Name: name}
		}
	}
	return place
}
