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

// maxStatus bounds the body of an answer that is no success, in bytes.
const maxStatus = 1 << 20

// exchange is what the transport notes of one attempt. It travels in the request's context.
type exchange struct {
	sent       bool // the request had its credentials, and went out
	retryAfter time.Duration
	// denied is true if admission control denied the request, whatever the status code is. webhookFailed is true if the
	// API server got no answer from a webhook.
	denied, webhookFailed bool
}

type exchangeKey struct{}

// These match the API server's messages for those two cases. The status code is no guide, because a webhook chooses the
// code of its denial.
var (
	denial        = regexp.MustCompile(`admission webhook \S+ denied the request|AdmissionPolicy .* denied request`)
	webhookFailed = regexp.MustCompile(`failed calling webhook`)
)

// headers reads the headers that client-go drops: a call's Retry-After, and the first Date.
type headers struct {
	next      http.RoundTripper
	firstDate atomic.Pointer[time.Time]
	rejecting atomic.Bool  // the last answer was 401
	outage    atomic.Int64 // when the server was last out of reach, in Unix seconds
}

func (h *headers) wrap(next http.RoundTripper) http.RoundTripper {
	h.next = next
	return h
}

func (h *headers) RoundTrip(request *http.Request) (*http.Response, error) {
	noted, ok := request.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return h.next.RoundTrip(request)
	}
	noted.sent = true
	response, err := h.next.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusServiceUnavailable {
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
	noted.retryAfter = time.Duration(seconds) * time.Second
	if response.StatusCode >= http.StatusMultipleChoices {
		// Were client-go to find this body cut short, it would log an error, although we retry.
		defer response.Body.Close()
		status, err := io.ReadAll(io.LimitReader(response.Body, maxStatus))
		if err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(status))
		noted.denied, noted.webhookFailed = denial.Match(status), webhookFailed.Match(status)
		if noted.denied {
			response.StatusCode = http.StatusForbidden
		}
	}
	// client-go runs a credential plugin for each 401 that it sees, so it sees only the first of a row.
	rejected := response.StatusCode == http.StatusUnauthorized
	if wasRejected := h.rejecting.Swap(rejected); wasRejected && rejected {
		return nil, errRejected
	}
	return response, nil
}

// mayBeStarting reports whether the server was out of reach a moment ago.
// One that has just started refuses everything, until it has read the roles again.
func (h *headers) mayBeStarting() bool {
	const seconds = 15
	return time.Now().Unix()-h.outage.Load() < seconds
}

// FirstAnswer is the time of the server's first answer, by its own clock. It is zero where the server didn't say.
func (c *Reader) FirstAnswer() time.Time {
	if date := c.headers.firstDate.Load(); date != nil {
		return *date
	}
	return time.Time{}
}
