package kube

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

type retryAfterKey struct{}

// headers reads the headers that client-go drops: a call's Retry-After, and the first Date.
type headers struct {
	next      http.RoundTripper
	firstDate atomic.Pointer[time.Time]
}

func (h *headers) wrap(next http.RoundTripper) http.RoundTripper {
	h.next = next
	return h
}

func (h *headers) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := h.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if h.firstDate.Load() == nil {
		date, _ := http.ParseTime(response.Header.Get("Date")) // zero if there is none
		h.firstDate.CompareAndSwap(nil, &date)
	}
	if delay, ok := request.Context().Value(retryAfterKey{}).(*time.Duration); ok {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // 0 if there is none
		*delay = time.Duration(seconds) * time.Second
	}
	return response, nil
}

// FirstAnswer is the time of the server's first answer, by its own clock. It is zero where the server didn't say.
func (c *Client) FirstAnswer() time.Time {
	if date := c.headers.firstDate.Load(); date != nil {
		return *date
	}
	return time.Time{}
}
