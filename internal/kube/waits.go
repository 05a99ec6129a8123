package kube

import (
	"context"
	"time"
)

type waitKey struct{}

// CountWaits returns a context for one goroutine's requests, and how long those have waited for the token bucket.
// That time says nothing of how slow the server is.
func CountWaits(ctx context.Context) (context.Context, *time.Duration) {
	waited := new(time.Duration)
	return context.WithValue(ctx, waitKey{}, waited), waited
}

// CountWait adds the time since began to those waits.
func CountWait(ctx context.Context, began time.Time) {
	if waited, counts := ctx.Value(waitKey{}).(*time.Duration); counts {
		*waited += time.Since(began)
	}
}
