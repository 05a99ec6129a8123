package kube

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"
)

// maxErrorBody limits how much of an error response is read, in bytes.
const maxErrorBody = 1 << 20

// attemptInfo is the information that the transport records about one attempt. It is passed in the request's context.
type attemptInfo struct {
	sent       bool // true once the request has its credentials and is being sent
	retryAfter time.Duration
	// denied is true if admission control denied the request, whatever the status code is. webhookFailed is true if the
	// API server got no answer from a webhook.
	denied, webhookFailed bool
}

type attemptInfoKey struct{}

// These match the API server's messages for those two cases. The status code can't be used, because a webhook chooses
// the code of its denial.
var (
	denial        = regexp.MustCompile(`admission webhook \S+ denied the request|AdmissionPolicy .* denied request`)
	webhookFailed = regexp.MustCompile(`failed calling webhook`)
)

// transport is an http.RoundTripper that records details which client-go discards, such as each Retry-After header and
// the first Date header.
type transport struct {
	next      http.RoundTripper
	firstDate atomic.Pointer[time.Time]
	rejecting atomic.Bool  // true if the last response was 401
	outage    atomic.Int64 // when the server was last unreachable, in Unix seconds
}

func (h *transport) wrap(next http.RoundTripper) http.RoundTripper {
	h.next = next
	return h
}

func (h *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	info, ok := request.Context().Value(attemptInfoKey{}).(*attemptInfo)
	if !ok {
		return h.next.RoundTrip(request)
	}
	info.sent = true
	response, err := h.next.RoundTrip(request)
	if err != nil || isUnavailable(response.StatusCode) {
		h.outage.Store(time.Now().Unix())
	}
	if err != nil {
		return nil, err
	}
	if h.firstDate.Load() == nil {
		date, _ := http.ParseTime(response.Header.Get("Date")) // zero if there is none
		h.firstDate.CompareAndSwap(nil, &date)
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // 0 if there is none
	info.retryAfter = time.Duration(seconds) * time.Second
	if response.StatusCode >= http.StatusMultipleChoices {
		// Read the body here. If client-go found it truncated, it would log an error even though we retry.
		defer response.Body.Close()
		status, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		if err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(status))
		info.denied, info.webhookFailed = denial.Match(status), webhookFailed.Match(status)
		if info.denied {
			response.StatusCode = http.StatusForbidden
		}
	}
	// client-go runs a credential plugin for each 401 that it sees, so pass on only the first of consecutive 401s.
	rejected := response.StatusCode == http.StatusUnauthorized
	if wasRejected := h.rejecting.Swap(rejected); wasRejected && rejected {
		return nil, errRejected
	}
	return response, nil
}

func isUnavailable(code int) bool {
	return code == http.StatusBadGateway || code == http.StatusServiceUnavailable
}

// mayBeStarting reports whether the server was unreachable a moment ago. A server that has just started refuses every
// request until it has loaded its RBAC roles.
func (h *transport) mayBeStarting() bool {
	const seconds = 15
	return time.Now().Unix()-h.outage.Load() < seconds
}

// FirstAnswer returns the time of the first response, by the server's clock. It is zero if there was no Date header.
func (c *Reader) FirstAnswer() time.Time {
	if date := c.transport.firstDate.Load(); date != nil {
		return *date
	}
	return time.Time{}
}
