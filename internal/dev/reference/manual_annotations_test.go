package reference

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file has rules.md, "Annotations", and protections.md, "Misspelt annotations".

const (
	keepKey      = "pod-cleanup/keep"
	ttlKey       = "pod-cleanup/ttl"
	failedTTLKey = "pod-cleanup/failed-ttl"
)

func (o *object) withJobsAndNamespace() []metav1.Object {
	all := []metav1.Object{o, o.namespace}
	for _, job := range o.jobs() {
		all = append(all, job)
	}
	return all
}

// Any value but false counts, and it works as a label too.
func hasPin(bearer metav1.Object) bool {
	pins := func(keys map[string]string) bool {
		value, has := keys[keepKey]
		return has && strings.ToLower(strings.TrimSpace(value)) != "false"
	}
	return pins(bearer.GetLabels()) || pins(bearer.GetAnnotations())
}

// nearlyOurs matches any key under our prefix, and such keys as podcleanup/keep and pod-cleanup.io/ttl.
var nearlyOurs = regexp.MustCompile(`(?i)^pod-cleanup/|pod.?clean(up|er).*(keep|ttl|pin)$`)

func isNearlyOurs(key, value string) bool {
	return nearlyOurs.MatchString(key) || key+"="+value == "pod-cleanup=keep"
}

// hasMistake reports a misspelling or an invalid TTL.
func (r reading) hasMistake(bearer metav1.Object) bool {
	for key, value := range bearer.GetAnnotations() {
		_, valid := parseTTL(value)
		isCorrect := key == keepKey || (valid && (key == ttlKey || key == failedTTLKey))
		if isNearlyOurs(key, value) && !isCorrect {
			return true
		}
	}
	// A TTL as a label is a misspelling too, but a label that a selector in the settings names is not.
	_, isNamespace := bearer.(*corev1.Namespace)
	for key, value := range bearer.GetLabels() {
		if isNearlyOurs(key, value) && key != keepKey && !r.selectsBy(key, isNamespace) {
			return true
		}
	}
	return false
}

var ttlSyntax = regexp.MustCompile(`(\d+)([smhdw])`)

// settings.md, "How values are written"
func parseTTL(text string) (length time.Duration, valid bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "never" {
		return never, true
	}
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
	for _, part := range ttlSyntax.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(part[1])
		length += time.Duration(n) * units[part[2]]
	}
	return length, text == "0" || (text != "" && ttlSyntax.ReplaceAllString(text, "") == "")
}

// annotatedTTLs lists the TTL annotations of a pod, Job or namespace that apply to an object. failed-ttl takes
// precedence, so it comes first.
func annotatedTTLs(bearer metav1.Object, o *object) (lengths []time.Duration) {
	if length, valid := parseTTL(bearer.GetAnnotations()[failedTTLKey]); valid && o.isFailure() {
		lengths = append(lengths, length)
	}
	if length, valid := parseTTL(bearer.GetAnnotations()[ttlKey]); valid {
		lengths = append(lengths, length)
	}
	return lengths
}
