package kube

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"pod-cleanup/internal/facts"
)

var end = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// answer is a status code and its headers, or a connection that failed.
type answer struct {
	code   int
	header http.Header
	err    error
	body   string
}

// script gives DELETEs its answers in order, and the last one for ever. It answers /readyz and lists apart.
type script struct {
	answers []answer
	ready   int
	list    answer
	sent    []time.Time
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	a := answer{code: s.ready}
	switch {
	case r.URL.Path == "/readyz":
	case r.Method == http.MethodGet:
		a = answer{code: cmp.Or(s.list.code, http.StatusBadRequest), body: s.list.body}
	default:
		a = s.answers[min(len(s.sent), len(s.answers)-1)]
		s.sent = append(s.sent, time.Now())
	}
	if a.err != nil {
		return nil, a.err
	}
	return &http.Response{StatusCode: a.code, Header: a.header, Body: io.NopCloser(strings.NewReader(a.body))}, nil
}

func (s *script) client(t *testing.T, rate float64) *Client {
	t.Helper()
	options := Options{Rate: rate, Burst: 1, Logger: slog.New(slog.DiscardHandler)}
	c, err := Connect(&rest.Config{Host: "http://cluster.invalid", Transport: s}, options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func finishedPod(namespace string) facts.Version {
	return facts.Version{Kind: facts.Pod, Namespace: namespace, Name: "p"}
}

func TestWhatIsRetriedAndHowOften(t *testing.T) {
	ok, broken, gone := answer{code: 200}, answer{code: 500}, answer{code: 404}
	down := answer{err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}
	noPods := answer{code: 200, body: `{"metadata": {}, "items": []}`}
	const (
		denied   = `{"message": "admission webhook \"a.example.com\" denied the request: no"}`
		byPolicy = `{"message": "pods \"p\" is forbidden: ValidatingAdmissionPolicy 'a' with binding 'a' denied request: no"}`
	)
	for name, c := range map[string]struct {
		script
		attempts int
		want     error
	}{
		"a success":         {script{answers: []answer{ok}}, 1, nil},
		"a refusal":         {script{answers: []answer{{code: 403}}}, 1, ErrRefused},
		"a changed object":  {script{answers: []answer{{code: 409}}}, 1, ErrConflict},
		"stale credentials": {script{answers: []answer{{code: 401}, ok}}, 2, nil},
		"wrong credentials": {script{answers: []answer{{code: 401}}}, 2, ErrUnusable},
		"temporary faults": {
			script{answers: []answer{broken, {code: 429}, {err: io.ErrUnexpectedEOF}, ok}}, 4, nil,
		},
		"an answer that was lost":        {script{answers: []answer{{err: io.ErrUnexpectedEOF}, gone}}, 2, nil},
		"a request that never arrived":   {script{answers: []answer{down, gone}}, 2, ErrNotFound},
		"a server that has just started": {script{answers: []answer{down, {code: 403}, {code: 403}, ok}}, 4, nil},
		"a denial after an outage":       {script{answers: []answer{down, {code: 403, body: denied}}}, 2, ErrRefused},
		"a denial as not found":          {script{answers: []answer{{code: 404, body: denied}}}, 1, ErrRefused},
		"a denial as unauthorized":       {script{answers: []answer{{code: 401, body: denied}}}, 1, ErrRefused},
		"a denial as too many requests":  {script{answers: []answer{{code: 429, body: denied}}}, 1, ErrRefused},
		"a policy's denial":              {script{answers: []answer{{code: 409, body: byPolicy}}}, 1, ErrRefused},
		"a lost answer, and it is gone":  {script{answers: []answer{broken, {code: 400}}, list: noPods}, 2, nil},
		"a lost answer, and no list":     {script{answers: []answer{broken, {code: 400}}}, 2, ErrUnconfirmed},
		"a fault on a well server":       {script{answers: []answer{broken}, ready: 200}, maxFailures, errTemporary},
		"an outage":                      {script{answers: []answer{broken}, ready: 500}, maxFailures, ErrUnusable},
		"a server that always throttles": {script{answers: []answer{{code: 429}}}, maxThrottles, errThrottled},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := c.client(t, 50).Delete(t.Context(), finishedPod("ns"), nil)
			asWanted := errors.Is(err, c.want) && errors.Is(err, ErrUnusable) == errors.Is(c.want, ErrUnusable)
			if !asWanted || len(c.sent) != c.attempts {
				t.Errorf("%s: %v after %d attempts, want %v after %d", name, err, len(c.sent), c.want, c.attempts)
			}
		})
	}
}

func TestARefusalAfterAnOutageIsBelievedInTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{answers: []answer{{err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}, {code: 403}}}
		began := time.Now()
		err := s.client(t, 50).Delete(t.Context(), finishedPod("ns"), nil)
		if took := time.Since(began); !errors.Is(err, ErrRefused) || took > 21*time.Second {
			t.Errorf("%v after %v", err, took)
		}
	})
}

func TestARetryWaitsForItsTokenAndForRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{answers: []answer{{code: 500}, {code: 503, header: http.Header{"Retry-After": {"30"}}}, {code: 200}}}
		if err := s.client(t, 0.1).Delete(t.Context(), finishedPod("ns"), nil); err != nil {
			t.Fatal(err)
		}
		token, asked := s.sent[1].Sub(s.sent[0]), s.sent[2].Sub(s.sent[1])
		if token.Round(time.Millisecond) != 10*time.Second || asked != 30*time.Second {
			t.Errorf("it waited %v for a token at 0.1 a second, and %v where it was asked for 30s", token, asked)
		}
	})
}

func TestANamespaceWhereRetriesFailedGetsOneAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{answers: []answer{{code: 500, body: `{"message": "failed calling webhook"}`}}, ready: 200}
		c := s.client(t, 50)
		for i, namespace := range []string{"a", "a", "b"} {
			s.sent = nil
			want := []int{maxFailures, 1, maxFailures}[i]
			if c.Delete(t.Context(), finishedPod(namespace), nil) == nil || len(s.sent) != want {
				t.Errorf("DELETE %d got %d attempts, want %d and an error", i+1, len(s.sent), want)
			}
		}
	})
}

func TestNothingIsSentOnceTheRunHasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		s := &script{answers: []answer{{code: 429, header: http.Header{"Retry-After": {"5"}}}, {code: 200}}}
		if err := s.client(t, 50).Delete(ctx, finishedPod("ns"), nil); !errors.Is(err, ErrNotSent) || len(s.sent) != 1 {
			t.Errorf("%v after %d attempts", err, len(s.sent))
		}
	})
}

func TestTheServersTimeIsThatOfItsFirstAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dated := func(code int, at time.Time) answer {
			return answer{code: code, header: http.Header{"Date": {at.Format(http.TimeFormat)}}}
		}
		c := (&script{answers: []answer{dated(500, end), dated(200, end.Add(time.Hour))}}).client(t, 50)
		if err := c.Delete(t.Context(), finishedPod("ns"), nil); err != nil || !c.FirstAnswer().Equal(end) {
			t.Errorf("%v, and the time is %v", err, c.FirstAnswer())
		}
	})
}

func TestTheTimeoutDoesNotHideThatARequestWasFailing(t *testing.T) {
	for name, c := range map[string]struct {
		answer
		rate       float64
		onlyNoTime bool
	}{
		"refused connections": {answer{err: syscall.ECONNREFUSED}, 50, false},
		"faults":              {answer{code: 500}, 50, false},
		"throttling":          {answer{code: 429}, 50, false},
		"no token in time":    {answer{code: 200}, 0.1, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := (&script{answers: []answer{{code: 200}, c.answer}}).client(t, c.rate)
			if err := client.Delete(t.Context(), finishedPod("ns"), nil); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := Namespaces.Get(ctx, client.Reader, AllNamespaces, "ns")
			if err == nil || errors.Is(err, ErrNoTime) != c.onlyNoTime {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}
