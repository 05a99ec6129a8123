package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/facts"
)

// deleteGrace is how long a DELETE in flight may continue after the run has stopped, so that its result is recorded.
const deleteGrace = 5 * time.Second

// Delete deletes an object, provided that its UID and resourceVersion are unchanged. If check returns an error, Delete
// returns it and sends no further DELETE.
func (c *Client) Delete(ctx context.Context, r facts.Version, check Check) error {
	// Without a propagation policy, a Job's pods are orphaned. With Foreground, the Job counts against
	// its quota until its pods are deleted. So we use Background, unless a finalizer asks for another
	// policy: Background would then get a 409.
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
		// The server removes a finished pod immediately, unless a grace period began while the pod was running. In that
		// case it answers 200 and keeps waiting for a kubelet that may no longer exist.
		options.GracePeriodSeconds = new(int64(0))
	}
	call := &call{
		request:   resource.in(c.rest.Delete(), r.Namespace).Name(r.Name).Body(options),
		namespace: r.Namespace,
		grace:     deleteGrace,
		check:     check,
	}
	err := c.send(ctx, call)
	if err == nil || !call.unanswered {
		return err
	}
	return c.confirm(ctx, r, err)
}

// confirm finds out whether an object was deleted, after a DELETE has failed and one of its attempts got no answer.
func (c *Client) confirm(ctx context.Context, r facts.Version, failure error) error {
	if errors.Is(failure, ErrNotFound) && apierrors.IsNotFound(failure) {
		return nil
	}
	// A release has permission to list, but not to get.
	stillExists := false
	where := Where{Namespace: r.Namespace, Fields: "metadata.name=" + r.Name}
	look := func(o metav1.Object) {
		stillExists = facts.UID(o.GetUID()) == r.UID && (r.Deleting || o.GetDeletionTimestamp() == nil)
	}
	var err error
	switch {
	case errors.Is(failure, ErrUnusable):
		err = failure
	case r.Kind == facts.Pod:
		_, err = Pods.List(ctx, c.Reader, where, func(pod *corev1.Pod) { look(pod) })
	default:
		_, err = Jobs.List(ctx, c.Reader, where, func(job *batchv1.Job) { look(job) })
	}
	isConflict := errors.Is(failure, ErrConflict) && apierrors.IsConflict(failure)
	switch {
	case err == nil && !stillExists:
		return nil
	case err == nil && isConflict:
		return failure // The object has changed, so the unanswered attempt can no longer succeed.
	}
	return fmt.Errorf("%w: %w", ErrUnconfirmed, failure)
}

// Update replaces a ConfigMap, provided that its resourceVersion is unchanged.
func (c *Client) Update(ctx context.Context, object *corev1.ConfigMap) error {
	object.Kind, object.APIVersion = "ConfigMap", "v1"
	body, _ := json.Marshal(object) // This can't fail for a ConfigMap that was decoded from the API.
	request := ConfigMaps.in(c.rest.Put(), object.Namespace).Name(object.Name).Body(body)
	request.SetHeader("Content-Type", runtime.ContentTypeJSON)
	return c.send(ctx, &call{request: request, namespace: ConfigMaps.name})
}
