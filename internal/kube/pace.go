package kube

import (
	"cmp"
	"time"

	"golang.org/x/time/rate"
)

// This file adjusts the rate for the setting "rate: auto". Members of system:masters never get a 429, so the rate is
// also reduced when responses become slower, as in LEDBAT (RFC 6817).
const (
	maxAutoRate = 2000
	// minAutoRate is the lowest rate that slow responses can cause, since a webhook can be slow at any rate. A 429 can
	// reduce the rate further.
	minAutoRate = 10
	// An answer is slow if it takes slowBy longer than the quickest one of the last one or two periods.
	slowBy = 50 * time.Millisecond
	period = 10 * time.Second
	// slowStreak is larger than the number of requests in flight, so that one pause of the server does
	// not reduce the rate.
	slowStreak = 24
	// Each quick answer adds this much to the rate. So the rate doubles in a seventh of a second at first, and in two
	// seconds once it has had to slow down.
	firstGrowth, laterGrowth = 5, 0.35
)

// A pacer calculates the automatic rate from response times. It is not safe for concurrent use.
type pacer struct {
	hasShrunk bool
	// quickest has the time of the quickest answer in this period and in the one before it.
	quickest    [2]time.Duration
	periodBegan time.Time
	slowAnswers int
	firstSlow   time.Time
}

// next returns the rate after an answer. isLimiting is false if requests are not waiting for tokens anyway.
func (p *pacer) next(limit rate.Limit, now time.Time, took time.Duration, isLimiting bool) rate.Limit {
	if took <= p.baseline(now, took)+slowBy {
		p.slowAnswers = 0
		switch {
		case !isLimiting:
			return limit
		case p.hasShrunk:
			return limit + laterGrowth
		}
		return limit + firstGrowth
	}
	if p.slowAnswers == 0 {
		p.firstSlow = now
	}
	p.slowAnswers++
	if p.slowAnswers <= slowStreak {
		return limit
	}
	// Drop below the rate that the server achieved, so that its queue drains. But at most halve the rate, so that a
	// brief stall does not cost much.
	achieved := rate.Limit(slowStreak / now.Sub(p.firstSlow).Seconds())
	p.hasShrunk, p.slowAnswers = true, 0
	reduced := max(0.8*min(limit, achieved), limit/2)
	floor := min(limit, minAutoRate)
	return max(reduced, floor)
}

func (p *pacer) baseline(now time.Time, took time.Duration) time.Duration {
	if now.Sub(p.periodBegan) >= period {
		p.quickest = [2]time.Duration{took, cmp.Or(p.quickest[0], took)}
		p.periodBegan = now
	}
	p.quickest[0] = min(p.quickest[0], took)
	return min(p.quickest[0], p.quickest[1])
}
