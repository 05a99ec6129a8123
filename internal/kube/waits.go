package kube

import (
	"context"
	"time"
)

type waitKey struct{}

// CountWaits returns a context for one goroutine's requests, and a counter of how long they wait for the token bucket.
// Callers subtract that time, because it does not show how slow the server is.
func CountWaits(ctx context.Context) (context.Context, *time.Duration) {
	waited := new(time.Duration)
	return context.WithValue(ctx, waitKey{}, waited), waited
}

// CountWait adds the time since began to the context's counter, if it has one.
func CountWait(ctx context.Context, began time.Time) {
	if waited, counts := ctx.Value(waitKey{}).(*time.Duration); counts {
		*waited += time.Since(began)
	}
}
