package kube

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/facts"
)

// deleteGrace is how long a DELETE in flight may take once the run has stopped, so that it gets its record.
const deleteGrace = 5 * time.Second

// Delete deletes that very version of an object.
func (c *Client) Delete(ctx context.Context, r facts.Version) error {
	// Unless a policy is named a Job's pods are orphaned, and Foreground holds its quota until they
	// are gone. So it is Background, except where a finalizer asks for another: that would get a 409.
	propagation := metav1.DeletePropagationBackground
	if r.Orphans {
		propagation = metav1.DeletePropagationOrphan
	} else if r.Foreground {
		propagation = metav1.DeletePropagationForeground
	}
	options := &metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(types.UID(r.UID)), ResourceVersion: &r.ResourceVersion},
		PropagationPolicy: &propagation,
	}
	resource := [...]path{facts.Job: Jobs.path, facts.Pod: Pods.path}[r.Kind]
	if r.Deleting {
		// The server removes a finished pod at once, unless a grace period began while it ran.
		// Then it answers 200 and goes on waiting for a kubelet that may be gone.
		options.GracePeriodSeconds = new(int64(0))
	}
	call := &call{
		request:   resource.in(c.rest.Delete(), r.Namespace).Name(r.Name).Body(options),
		namespace: r.Namespace,
		grace:     deleteGrace,
	}
	err := c.send(ctx, call)
	if call.unanswered && apierrors.IsNotFound(err) {
		return nil // an earlier attempt worked, and its answer was lost
	}
	return err
}
