package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

const (
	// maxFailures attempts take about 12 s, which is longer than the restart of an API server.
	maxFailures = 8
	// A server that throttles is still running, so a throttled request gets more attempts.
	maxThrottles = 30
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 4 * time.Second
	// attemptTimeout is longer than the server's own timeout of one minute, after which the server returns an error.
	attemptTimeout = 70 * time.Second
)

// A Check runs before each attempt at a request, and stops the request by returning an error. It runs after the wait
// for a token, which can be long. Reads that use its context get tokens before other requests.
type Check func(context.Context) error

// call is the state of one request across all its attempts.
type call struct {
	request   *rest.Request
	namespace string
	read      func(body io.Reader) error // nil to discard the body
	noRetry   bool                       // a temporary failure is not retried
	grace     time.Duration              // how long an attempt may outlive the run
	check     Check
	isList    bool

	last       attemptInfo
	unanswered bool // true if an attempt may have taken effect without a response
}

// send makes attempts until one gets a final response, too many have failed, or ctx is done.
func (c *Reader) send(ctx context.Context, call *call) error {
	var lastErr error // the error of the last attempt that was not interrupted
	var failures, throttles int
	rejected := false
	backoff := firstBackoff
	for c.bucket.take(ctx) == nil {
		if call.check != nil {
			if err := call.check(urgently(ctx)); err != nil {
				return err
			}
		}
		began := time.Now()
		err := call.attempt(ctx)
		isForbiddenByRBAC := apierrors.IsForbidden(err) && !call.last.denied
		switch {
		case errors.Is(err, errRejected) && !rejected:
			rejected = true // client-go has now refreshed the credentials, but does not retry by itself.
		case isForbiddenByRBAC && c.transport.mayBeStarting():
			// A server that has just started refuses requests until it has loaded its RBAC roles, so try again.
		case errors.Is(err, errThrottled):
			c.bucket.slowDown(time.Now())
			throttles++
			if throttles == maxThrottles {
				return err
			}
		case errors.Is(err, errTemporary):
			dial, failedOnNet := errors.AsType[*net.OpError](err)
			notCarriedOut := call.last.webhookFailed || (failedOnNet && dial.Op == "dial")
			call.unanswered = call.unanswered || !notCarriedOut
			if ctx.Err() != nil {
				if lastErr == nil {
					lastErr = fmt.Errorf("%w: %w", ErrNoTime, err)
				}
				return fmt.Errorf("%w: %w", context.Cause(ctx), lastErr)
			}
			// A broken webhook fails every request in a namespace, and retries there would occupy every worker.
			_, failing := c.failing.Load(call.namespace)
			failedBefore := failing && failures == 0
			if call.noRetry || failedBefore {
				return err
			}
			failures++
			if failures == maxFailures {
				return c.giveUp(ctx, call.namespace, err)
			}
		default:
			c.bucket.speedUp(time.Now())
			if !call.isList {
				c.bucket.answered(time.Now(), time.Since(began))
			}
			c.failing.Delete(call.namespace)
			return err
		}
		lastErr = err
		select {
		case <-ctx.Done():
		case <-time.After(max(call.last.retryAfter, wait.Jitter(backoff, 0.3))):
		}
		backoff = min(2*backoff, maxBackoff)
	}
	if lastErr == nil {
		lastErr = ErrNoTime
	}
	return errors.Join(ErrNotSent, context.Cause(ctx), lastErr)
}

// giveUp checks /readyz, to tell a failure in one namespace from an outage of the API server.
func (c *Reader) giveUp(ctx context.Context, namespace string, last error) error {
	probe := &call{request: c.rest.Get().AbsPath("/readyz")}
	if c.bucket.take(ctx) == nil && errors.Is(probe.attempt(ctx), errTemporary) {
		return fmt.Errorf("%w: %d attempts: %w", ErrUnusable, maxFailures, last)
	}
	c.failing.Store(namespace, true)
	return fmt.Errorf("%d attempts: %w", maxFailures, last)
}

func (call *call) attempt(run context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(run), attemptTimeout)
	defer cancel()
	defer context.AfterFunc(run, func() { time.AfterFunc(call.grace, cancel) })()

	call.last = attemptInfo{}
	// client-go's own retries would bypass the token bucket.
	body, err := call.request.MaxRetries(0).Stream(context.WithValue(ctx, attemptInfoKey{}, &call.last))
	_, failed := errors.AsType[*url.Error](err)
	failedBeforeSending := failed && !call.last.sent && ctx.Err() == nil
	if failedBeforeSending {
		return fmt.Errorf("%w: %w", ErrUnusable, err) // A credential plugin failed. It may prompt or be slow, so don't retry.
	}
	if call.last.denied {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err != nil {
		return classify(err)
	}
	defer body.Close()
	if call.read != nil {
		err = call.read(body)
	}
	_, _ = io.Copy(io.Discard, body) // Drain the body, so that the connection can be reused.
	return classify(err)
}
