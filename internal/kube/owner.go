package kube

import (
	"context"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"pod-cleanup/internal/facts"
)

// OwnerStatus reads an owner, and returns only whether and when it finished, and its own owner.
func (c *Reader) OwnerStatus(ctx context.Context, ref facts.OwnerRef) (status facts.OwnerStatus, err error) {
	group := strings.ToLower(ref.Kind.Group())
	// The chart guesses the resource name in the same way when it grants permission.
	guess, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: ref.Kind.Short()})
	plural := guess.Resource
	// A tenant can write anything into an owner reference, and must not be able to make us request another path.
	for _, part := range []string{group, ref.Version, plural, ref.Name} {
		if len(validation.IsDNS1123Subdomain(part)) > 0 {
			return facts.OwnerStatus{State: facts.Missing}, nil
		}
	}
	kind := path{"/apis/" + group + "/" + ref.Version, plural}
	request := kind.in(c.rest.Get(), ref.Namespace).Name(ref.Name).SetHeader("Accept", runtime.ContentTypeJSON)
	read := func(body io.Reader) (err error) {
		status, err = facts.ReadOwner(ref.Owner, body)
		return err
	}
	// Failures are tracked by resource instead of by namespace. A broken conversion webhook fails one kind, and must
	// not turn off retries for the DELETEs in a namespace.
	resource := plural + "." + group
	switch err := c.send(ctx, &call{request: request, namespace: resource, read: read}); {
	case IsNotFoundOrConflict(err):
		return facts.OwnerStatus{State: facts.Missing}, nil
	case err != nil:
		return facts.OwnerStatus{State: facts.Unreadable}, fmt.Errorf("get %s: %w", resource, err)
	}
	return status, nil
}

// HistoryLimits returns the history limits of a CronJob, or nil if it can't be read.
func (c *Reader) HistoryLimits(ctx context.Context, namespace, name string) *facts.HistoryLimits {
	cronJob, err := CronJobs.Get(ctx, c, namespace, name)
	if err != nil {
		return nil
	}
	return &facts.HistoryLimits{
		Successful: ptr.Deref(cronJob.Spec.SuccessfulJobsHistoryLimit, 3),
		Failed:     ptr.Deref(cronJob.Spec.FailedJobsHistoryLimit, 1),
	}
}
