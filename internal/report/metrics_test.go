package report

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestMetricsArePushedInTheTextFormat(t *testing.T) {
	type request struct{ contentType, body string }
	requests := make(chan request, pushAttempts)
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // An incomplete body fails the checks below.
		requests <- request{r.Header.Get("Content-Type"), string(body)}
	}))
	defer gateway.Close()

	address := url.URL{Scheme: "http", Host: gateway.Listener.Addr().String()}
	if err := (Summary{Remaining: 7}).Push(address, "pod-cleanup"); err != nil {
		t.Fatal(err)
	}

	got := <-requests
	if !strings.HasPrefix(got.contentType, "text/plain; version=0.0.4") {
		t.Errorf("the content type is %q", got.contentType)
	}
	if !strings.Contains(got.body, "\npod_cleanup_last_run_remaining 7\n") {
		t.Errorf("the body is %q", got.body)
	}
}
