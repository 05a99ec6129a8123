package kube

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/facts"
)

// LastWarning returns the message of an object's newest warning event, if it has one.
func (c *Reader) LastWarning(ctx context.Context, of facts.Version) (message string, err error) {
	var newest time.Time
	where := Where{Namespace: of.Namespace, Fields: "type=Warning,involvedObject.uid=" + string(of.UID)}
	_, err = Events.List(ctx, c, where, func(event *corev1.Event) {
		if !event.LastTimestamp.Time.Before(newest) {
			message, newest = facts.Text(event.Message), event.LastTimestamp.Time
		}
	})
	return message, err
}
