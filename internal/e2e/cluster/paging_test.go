//go:build cluster

package cluster

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"pod-cleanup/internal/e2e"
)

func TestAnUnevaluatedPodCountsOnceIfItsPageIsReadAgain(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 60)
	proxy(w, cutEveryOtherPage(new(atomic.Int32), "application/vnd.kubernetes.protobuf"))
	_, summary := w.Run("NAMESPACES="+w.NS, "PAGE_SIZE=10", "MAX_OBJECTS=10", "SPOOL_SIZE_LIMIT=0").Exits(0).Log()
	if summary.Unjudged == 0 || summary.Deleted+summary.Unjudged != 60 {
		t.Errorf("of 60 pods: %+v", summary.Counts)
	}
}

func cutEveryOtherPage(pages *atomic.Int32, encoding string) fault {
	return func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Set("Accept", encoding)
		if !strings.HasSuffix(r.URL.Path, "/pods") || pages.Add(1)%2 == 0 {
			server.ServeHTTP(rw, r)
			return
		}
		page := httptest.NewRecorder()
		server.ServeHTTP(page, r)
		_, _ = rw.Write(page.Body.Bytes()[:page.Body.Len()*2/3])
	}
}

func TestAPageThatBreaksOffRepeatsAndMissesNothing(t *testing.T) {
	for _, encoding := range []string{"application/vnd.kubernetes.protobuf", "application/json"} {
		t.Run(encoding, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.AddDuePods(w.NS, 30)
			var pages atomic.Int32
			proxy(w, cutEveryOtherPage(&pages, encoding))
			w.Run("NAMESPACES="+w.NS, "PAGE_SIZE=10").Ends(0, e2e.Counts{Deleted: 30})
			if pages.Load() < 6 {
				t.Errorf("only %d pages were asked for", pages.Load())
			}
		})
	}
}
