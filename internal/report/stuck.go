package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

// Stuck describes why an object is stuck, and how a user can fix that.
type Stuck struct {
	facts.Obstacle
	Fix string
}

// A fix applies to an obstacle of its kind whose subject or message contains one of the phrases. A fix without phrases
// applies to every obstacle of its kind.
type fix struct {
	kind    facts.ObstacleKind
	phrases []string
	words   string
}

// fixes is searched in order, and the first match is used. An unrecognised message gets a general fix, not a guess.
var fixes = []fix{
	{facts.Unschedulable, []string{facts.NotConsidered},
		"Check that its schedulerName is right, that this scheduler runs, and that its ResourceClaims exist."},
	{facts.Unschedulable, nil, "Lower its requests, loosen its selectors, or add a node that fits."},
	{facts.NoImage, []string{"registryunavailable", "registry is unavailable"},
		"Check that the node can reach the registry."},
	{facts.NoImage, []string{"signaturevalidationfailed", "signature validation failed"},
		"Sign the image as the node's policy asks, or change that policy."},
	{facts.NoImage, nil, "Correct the name of the image, or its pull secret."},
	{facts.NotStarting, []string{"runasnonroot", "non-root policy"},
		"Give it a numeric runAsUser other than 0, or an image with such a user."},
	{facts.NotStarting, []string{`secret "`, `secrets "`, `configmap "`, `configmaps "`, "couldn't find key"},
		missingInput},
	{facts.NotStarting, []string{"createcontainer"},
		"The node can't create its container. kubectl describe has the whole message."},
	{facts.NotStarting, nil, missingInput},
	{facts.NoPods, nil, "Look for a full quota, a missing service account or a failing webhook, with kubectl describe."},
	{facts.SidecarOnly, nil, "Make the sidecar an init container with restartPolicy: Always."},
	{facts.PartlyEnded, nil, "That may be intended. If not, delete the pod. Then make the container that keeps " +
		"running an init container with restartPolicy: Always, or set activeDeadlineSeconds."},
	{facts.CrashLoop, nil, "kubectl logs --previous says why. To make such a Job finish, lower its backoffLimit or " +
		"set activeDeadlineSeconds."},
	{facts.NodeSilent, nil, "If that node is up, its kubelet's log says what it can't stop or unmount. " +
		"If it is off, delete the Node or taint it node.kubernetes.io/out-of-service."},
	{facts.Finalizing, []string{"job-tracking"},
		"Look for a webhook that refuses the Job controller's update of the pod."},
	{facts.Finalizing, nil, "Check the controller that should remove the finalizer."},
}

const missingInput = "Look for a missing Secret, ConfigMap or volume, with kubectl describe."

// StuckOf returns an object's obstacle together with the suggested fix.
func StuckOf(r *facts.Record, o facts.Obstacle) *Stuck {
	text := strings.ToLower(o.Subject + " " + o.Message)
	isInText := func(phrase string) bool { return strings.Contains(text, phrase) }
	fits := func(f fix) bool {
		matchesText := f.phrases == nil || slices.ContainsFunc(f.phrases, isInText)
		return f.kind == o.Kind && matchesText
	}
	stuck := &Stuck{o, fixes[slices.IndexFunc(fixes, fits)].words}
	switch sidecar := catalog.FindSidecar(o.Subject); {
	case o.Kind == facts.SidecarOnly && sidecar != nil:
		stuck.Fix = sidecar.Fix
	case o.Kind == facts.Unschedulable && o.Subject != "":
		stuck.Fix = "It is tied to the node " + o.Subject + ". If that node is gone, delete the " + r.Kind.Noun() + "."
	case o.Kind == facts.NoPods:
		stuck.Message = cmp.Or(o.Message, "It has never had a pod")
	}
	stuck.Message = cmp.Or(stuck.Message, "None of its containers has started")
	if cronJob := r.CronJob(); cronJob != nil && !r.IsFinished() {
		stuck.Fix += " If " + cronJob.String() + " has concurrencyPolicy: Allow, such Jobs pile up. " +
			"With Forbid, no further run starts until you delete this Job."
	}
	return stuck
}

// StuckGroup is a group of objects that are stuck for the same reason, and have the same owner or the same message.
type StuckGroup struct {
	Namespace string    `json:"namespace"`
	Kind      string    `json:"kind"`
	Stuck     string    `json:"stuck"`
	Count     int       `json:"count"`
	Since     time.Time `json:"since"`
	Example   string    `json:"example"`
	Owner     string    `json:"owner,omitempty"`
	Message   string    `json:"message"`
	Fix       string    `json:"remedy"`
}

// LargestFirst orders groups of stuck objects by size, and then by age.
func LargestFirst(a, b *StuckGroup) int {
	return cmp.Or(b.Count-a.Count, a.Since.Compare(b.Since),
		cmp.Compare(a.Namespace+"/"+a.Example+a.Kind, b.Namespace+"/"+b.Example+b.Kind))
}

// stuckText formats the stuck objects. It merges the groups of a namespace that are stuck for the same reason, and uses
// the example of the largest.
func (o *Overview) stuckText(s Screen) string {
	var joined []*StuckGroup
	byReason := map[string]*StuckGroup{}
	for _, g := range o.Stuck {
		if key := g.Namespace + "/" + g.Kind + g.Stuck; byReason[key] != nil {
			byReason[key].Count += g.Count
			byReason[key].Since = facts.Earlier(byReason[key].Since, g.Since)
		} else {
			byReason[key] = new(*g)
			joined = append(joined, byReason[key])
		}
	}
	slices.SortFunc(joined, LargestFirst)
	return listSection(s, "Stuck:", joined, func(g *StuckGroup) string {
		head := Plural(g.Count, g.Kind) + " in " + g.Namespace + ", for " + age(g.Since, o.Time) + " (" + g.Stuck +
			"), such as " + g.Example
		return Wrap(head, "  ", s.Width) + Wrap(g.Message, indent, s.Width) + Wrap(g.Fix, indent, s.Width)
	})
}
