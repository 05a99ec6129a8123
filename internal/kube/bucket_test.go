package kube

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

func TestTheRateHalvesOnceASecondAndClimbsBack(t *testing.T) {
	b := newBucket(40, 40)
	for _, step := range []struct {
		milliseconds int
		event        func(time.Time)
		want         rate.Limit
	}{
		{0, b.slowDown, 20},
		{999, b.slowDown, 20},
		{1000, b.slowDown, 10},
		{1999, b.speedUp, 10},
		{2000, b.speedUp, 14},
		{2001, b.slowDown, 7},
	} {
		step.event(end.Add(time.Duration(step.milliseconds) * time.Millisecond))
		if b.limiter.Limit() != step.want || b.limiter.Burst() != int(step.want) {
			t.Fatalf("at %d ms: rate %v and burst %d, want %v",
				step.milliseconds, b.limiter.Limit(), b.limiter.Burst(), step.want)
		}
	}
	for i, c := range []struct {
		event func(time.Time)
		want  rate.Limit
	}{{b.slowDown, 1}, {b.speedUp, 40}} {
		for second := range 20 {
			c.event(end.Add(time.Duration(100*(i+1)+second) * time.Second))
		}
		if got := b.limiter.Limit(); got != c.want {
			t.Errorf("the rate settled at %v, want %v", got, c.want)
		}
	}
}

func TestNoTokenIsGivenJustBecauseTheDeadlineIsNear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		b := newBucket(0.1, 1)
		if first, second := b.take(ctx), b.take(ctx); first != nil || !errors.Is(second, context.DeadlineExceeded) {
			t.Errorf("take = %v, then %v", first, second)
		}
	})
}
