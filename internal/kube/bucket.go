package kube

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// bucket is the token bucket that limits every request. It halves its rate when the server answers 429. A fixed rate
// then recovers by a tenth of its configured value each second. An automatic rate is set by the pacer.
type bucket struct {
	limiter *rate.Limiter
	full    rate.Limit
	burst   int

	// queue allows only one request at a time to reserve a token, so that a new rate applies immediately.
	queue chan struct{}

	mu              sync.Mutex
	halved, changed time.Time
	pacer           *pacer // nil if the rate is fixed
}

func newBucket(perSecond float64, burst int) *bucket {
	full := rate.Limit(perSecond)
	return &bucket{limiter: rate.NewLimiter(full, burst), full: full, burst: burst, queue: make(chan struct{}, 1)}
}

// makeAutomatic lets a pacer adjust the rate, starting from the current one.
func (b *bucket) makeAutomatic() {
	// A burst of 50 ms worth of tokens compensates for late timers, and is too small to build a long queue.
	b.burst = maxAutoRate / 20
	b.full = maxAutoRate
	b.pacer = &pacer{}
}

type urgentKey struct{}

// urgently returns a context whose requests still need tokens, but don't wait behind other requests for them.
func urgently(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

func (b *bucket) take(ctx context.Context) error {
	defer CountWait(ctx, time.Now())
	if ctx.Value(urgentKey{}) == nil {
		b.queue <- struct{}{}
		defer func() { <-b.queue }()
	}
	if b.limiter.Wait(ctx) != nil {
		<-ctx.Done() // Wait returns early if the token would arrive after the deadline.
	}
	return context.Cause(ctx)
}

// slowDown halves the rate. It does so at most once a second, because one overload gives every worker a 429.
func (b *bucket) slowDown(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Sub(b.halved) >= time.Second {
		b.halved = now
		if b.pacer != nil {
			b.pacer.hasShrunk = true
		}
		b.set(now, max(b.limiter.Limit()/2, 1))
	}
}

func (b *bucket) speedUp(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	limit := b.limiter.Limit()
	isBelowFixedRate := b.pacer == nil && limit < b.full
	if isBelowFixedRate && now.Sub(b.changed) >= time.Second {
		b.set(now, limit+b.full/10)
	}
}

// answered tells the pacer how long a request for one object took. Lists are not reported, because their duration
// depends more on their length than on the server's load.
func (b *bucket) answered(now time.Time, took time.Duration) {
	if b.pacer == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	isLimiting := b.limiter.TokensAt(now) < float64(b.limiter.Burst())/2
	if limit := b.pacer.next(b.limiter.Limit(), now, took, isLimiting); limit != b.limiter.Limit() {
		b.set(now, limit)
	}
}

// set changes the rate, and scales the burst with it. Otherwise tokens saved during a pause would undo a slowdown.
func (b *bucket) set(now time.Time, limit rate.Limit) {
	limit = min(limit, b.full)
	b.changed = now
	b.limiter.SetLimitAt(now, limit)
	fractionOfFull := float64(limit / b.full)
	b.limiter.SetBurstAt(now, max(1, int(float64(b.burst)*fractionOfFull)))
}
