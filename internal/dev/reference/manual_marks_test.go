package reference

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file has what the manual says of labels and annotations.

const (
	keepKey      = "pod-cleanup/keep"
	ttlKey       = "pod-cleanup/ttl"
	failedTTLKey = "pod-cleanup/failed-ttl"
)

// bearers are the object, its Jobs and its namespace.
func (o *object) bearers() []metav1.Object {
	all := []metav1.Object{o, o.namespace}
	for _, job := range o.jobs() {
		all = append(all, job)
	}
	return all
}

// > It, its Job or its namespace has `pod-cleanup/keep`
// > Any value but `false` counts
// > It works as a label too.
func (o *object) pinned() bool {
	pins := func(marks map[string]string) bool {
		value, has := marks[keepKey]
		return has && strings.ToLower(strings.TrimSpace(value)) != "false"
	}
	return slices.ContainsFunc(o.bearers(), func(b metav1.Object) bool {
		return pins(b.GetLabels()) || pins(b.GetAnnotations())
	})
}

// > Any other key that begins with `pod-cleanup/` is taken for a misspelling, and so is one that is nearly ours,
// > such as `podcleanup/keep`, `pod-cleanup.io/ttl` or `pod-cleanup-keep`.
var nearlyOurs = regexp.MustCompile(`(?i)^pod-cleanup/|^pod.?cleanup.*(keep|ttl)$`)

// > One of those three has a misspelt annotation or an unreadable TTL
func (r reading) badAnnotation(o *object) bool {
	for _, bearer := range o.bearers() {
		for key, value := range bearer.GetAnnotations() {
			_, readable := parseTTL(value)
			right := key == keepKey || (readable && (key == ttlKey || key == failedTTLKey))
			if nearlyOurs.MatchString(key) && !right {
				return true
			}
		}
		// > So is a TTL given as a label. A label that a selector in the settings names is no misspelling.
		for key := range bearer.GetLabels() {
			if nearlyOurs.MatchString(key) && key != keepKey && !r.selectsBy(key, bearer == metav1.Object(o.namespace)) {
				return true
			}
		}
	}
	return false
}

var ttlSyntax = regexp.MustCompile(`(\d+)([smhdw])`)

// > A duration is `0`, or whole numbers with `s`, `m`, `h`, `d` and `w`, such as `1d12h`. A TTL can also be `never`.
func parseTTL(text string) (ttl time.Duration, readable bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "never" {
		return never, true
	}
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
	for _, part := range ttlSyntax.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(part[1])
		ttl += time.Duration(n) * units[part[2]]
	}
	return ttl, text == "0" || (text != "" && ttlSyntax.ReplaceAllString(text, "") == "")
}

// annotations lists the TTLs on a bearer that are meant for an object.
// > It wins over `ttl`.
func annotations(bearer metav1.Object, o *object) (ttls []time.Duration) {
	for _, key := range []string{failedTTLKey, ttlKey} {
		ttl, readable := parseTTL(bearer.GetAnnotations()[key])
		if readable && (key == ttlKey || o.isFailure()) {
			ttls = append(ttls, ttl)
		}
	}
	return ttls
}

// > in an annotation, or else a Job's `spec.ttlSecondsAfterFinished`
func (o *object) ownTTLs() []time.Duration {
	ttls := annotations(o, o)
	if o.job != nil && o.job.Spec.TTLSecondsAfterFinished != nil {
		ttls = append(ttls, time.Duration(*o.job.Spec.TTLSecondsAfterFinished)*time.Second)
	}
	return ttls
}

// > These labels, annotations and field managers show that a tool applied an object.
// > A Helm test pod has no mark of Helm's, nor of the Flux release that ran it.
func (o *object) deployTools() (tools []string) {
	hook, hooked := o.GetAnnotations()["helm.sh/hook"]
	isTest := o.pod != nil && hook == "test"
	if hooked && !isTest {
		tools = append(tools, "helm")
	}
	labels := o.GetLabels()
	if labels["kustomize.toolkit.fluxcd.io/name"] != "" || (labels["helm.toolkit.fluxcd.io/name"] != "" && !isTest) {
		tools = append(tools, "flux")
	}
	if slices.ContainsFunc(o.GetManagedFields(), func(f metav1.ManagedFieldsEntry) bool {
		return f.Manager == "Terraform"
	}) {
		tools = append(tools, "terraform")
	}
	return tools
}
