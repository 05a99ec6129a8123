package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Obstacle is a state that an object may not leave by itself.
type Obstacle struct {
	Kind  ObstacleKind
	Since time.Time
	// Patience is how long it must last before we call its object stuck.
	Patience time.Duration
	Message  string // the cluster's own, where it has one
	// Subject is the detail that the suggested fix depends on: the node that the pod is tied to, a sidecar, or why a
	// container waits.
	Subject string
}

// ObstacleKind is a way of being stuck.
type ObstacleKind string

// The kinds of obstacle.
const (
	Unschedulable ObstacleKind = "unschedulable"
	NoImage       ObstacleKind = "image"
	NotStarting   ObstacleKind = "not-starting"
	NoPods        ObstacleKind = "no-pods"
	SidecarOnly   ObstacleKind = "sidecar"
	PartlyEnded   ObstacleKind = "partly-ended"
	CrashLoop     ObstacleKind = "crash-loop"
	NodeSilent    ObstacleKind = "node"
	Finalizing    ObstacleKind = "finalizer"
)

// The reasons for which a container waits, and will go on waiting.
var (
	imageErrors = []string{
		"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
		"RegistryUnavailable", "SignatureValidationFailed",
	}
	creationErrors = []string{"CreateContainerConfigError", "CreateContainerError"}
)

func obstacle(kind ObstacleKind, since time.Time, message, subject string) *Obstacle {
	return &Obstacle{kind, since, 10 * time.Minute, Text(message), Text(subject)}
}

// finalizing is the obstacle of an object whose deletion waits only for finalizers.
func finalizing(meta *metav1.ObjectMeta, finished time.Time) *Obstacle {
	if meta.DeletionTimestamp == nil || len(meta.Finalizers) == 0 {
		return nil
	}
	since := Later(finished, timeOf(meta.DeletionTimestamp))
	return obstacle(Finalizing, since, "Its deletion waits for "+strings.Join(meta.Finalizers, ", "), "")
}

func podObstacle(pod *corev1.Pod, r *Record) *Obstacle {
	grace := pod.DeletionGracePeriodSeconds
	waitsForNode := r.Deleting && pod.Spec.NodeName != "" && (grace == nil || *grace > 0)
	switch {
	case r.Outcome == NotFinished && waitsForNode:
		message := "The node " + pod.Spec.NodeName + " has not confirmed that it stopped"
		return obstacle(NodeSilent, timeOf(pod.DeletionTimestamp), message, "") // That is when its grace period ends.
	case r.Outcome != NotFinished || r.Deleting:
		return finalizing(&pod.ObjectMeta, r.FinishedAt)
	case pod.Spec.NodeName == "" && pod.Status.Phase == corev1.PodPending:
		return unscheduled(pod)
	}
	since := cmp.Or(lastChange(pod), timeOf(&pod.CreationTimestamp)) // A waiting state has no time of its own.
	if found := notStarting(pod, since); found != nil {
		return found
	}
	if found := crashLoop(pod, r); found != nil {
		return found
	}
	return leftRunning(pod, since)
}

func notStarting(pod *corev1.Pod, since time.Time) *Obstacle {
	var message, creationError string
	for _, c := range containerStatuses(pod) {
		waiting := c.State.Waiting
		switch {
		case waiting == nil:
		case slices.Contains(imageErrors, waiting.Reason):
			return obstacle(NoImage, since, cmp.Or(waiting.Message, waiting.Reason+": "+c.Image), waiting.Reason)
		case creationError == "" && slices.Contains(creationErrors, waiting.Reason):
			creationError, message = waiting.Reason, cmp.Or(waiting.Message, waiting.Reason)
		default:
			message = cmp.Or(message, waiting.Message)
		}
	}
	// An error in creating a container may appear only after an init container has run.
	if pod.Status.Phase != corev1.PodPending || (everStarted(pod) && creationError == "") {
		return nil
	}
	return obstacle(NotStarting, since, message, creationError)
}

// NotConsidered ends the message for a pod that no scheduler has tried to place.
const NotConsidered = "has not considered it"

// unscheduled also returns an obstacle for a pod that is queued on purpose. That depends on the pod's Job, so the
// caller has to ask policy.
func unscheduled(pod *corev1.Pod) *Obstacle {
	c := condition(pod, corev1.PodScheduled, corev1.ConditionFalse)
	if c.Type == "" { // A pod with a missing ResourceClaim or a misspelt schedulerName never gets that condition.
		message := "The scheduler " + cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName) + " " + NotConsidered
		return obstacle(Unschedulable, timeOf(&pod.CreationTimestamp), message, "")
	}
	since := cmp.Or(timeOf(&c.LastTransitionTime), timeOf(&pod.CreationTimestamp))
	return obstacle(Unschedulable, since, cmp.Or(c.Message, c.Reason), onlyNode(&pod.Spec))
}

// onlyNode names the one node that a pod can run on, if its spec allows only one. The scheduler's message doesn't name
// it.
func onlyNode(spec *corev1.PodSpec) string {
	if name := spec.NodeSelector[corev1.LabelHostname]; name != "" {
		return name
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return ""
	}
	required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) != 1 {
		return ""
	}
	term := required.NodeSelectorTerms[0]
	for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		namesNodes := r.Key == corev1.LabelHostname || r.Key == metav1.ObjectNameField
		if namesNodes && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
			return r.Values[0]
		}
	}
	return ""
}

// A Job that can't create pods has a start time and nothing else. Resuming it resets that time.
func jobObstacle(job *batchv1.Job, r *Record) *Obstacle {
	spec, status := &job.Spec, &job.Status
	paused := ptr.Deref(spec.Suspend, false) || ptr.Deref(spec.Parallelism, 1) == 0
	heldBack := paused || r.Metadata.ManagedBy != ""
	shouldHavePods := !r.Deleting && r.Outcome == NotFinished && !heldBack && status.StartTime != nil
	if shouldHavePods && status.Active+status.Succeeded+status.Failed == 0 {
		return obstacle(NoPods, timeOf(status.StartTime), "", "")
	}
	return finalizing(&job.ObjectMeta, r.FinishedAt)
}
