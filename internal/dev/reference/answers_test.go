package reference

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"testing"

	"pod-cleanup/internal/dev/memserver"
)

// This file is law 9 of architecture.md: every DELETE that may have been carried out is recorded and counted.

// A fate lists the result of each attempt to delete one object. The last result repeats for any further attempts.
type fate []error

var (
	forbidden  = memserver.Status(http.StatusForbidden, "forbidden")
	overloaded = memserver.Status(http.StatusInternalServerError, "overloaded")
	fates      = []fate{
		{nil},
		{memserver.ErrLostAnswer, nil}, // the second attempt finds it gone, or changed where it has a finalizer
		{memserver.ErrLostAnswer, denial(http.StatusForbidden)},
		{memserver.ErrLostAnswer, forbidden, nil},
		{overloaded, nil},
		{overloaded, denial(http.StatusBadRequest)},
		{denial(http.StatusNotFound)},
		{denial(http.StatusConflict)},
		{denial(http.StatusUnauthorized)},
		{denial(http.StatusTooManyRequests)},
	}
)

func denial(code int32) error {
	return memserver.Status(code, `admission webhook "guard.example.com" denied the request: no`)
}

// unreliable gives each object's DELETEs a fate. With blind, the read that checks whether it still exists fails too.
func unreliable(d dice, blind bool) func(context.Context, memserver.Request) error {
	var mu sync.Mutex
	left := map[string]fate{}
	return func(_ context.Context, request memserver.Request) error {
		mu.Lock()
		defer mu.Unlock()
		if blind && request.Query.Get("fieldSelector") != "" && left[request.Query.Get("fieldSelector")] != nil {
			return memserver.Status(http.StatusBadRequest, "broken on purpose")
		}
		if request.Verb != "delete" {
			return nil
		}
		name := "metadata.name=" + request.Name
		if left[name] == nil {
			left[name] = pick(d, fates...)
		}
		next := left[name][0]
		left[name] = left[name][min(1, len(left[name])-1):]
		return next
	}
}

func TestEveryDeleteIsAccountedFor(t *testing.T) {
	forSeeds(t, 4, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		// Narrow settings leave few objects, and the limit must be reached although many DELETEs are refused.
		limit := min(40, len(tr.due())/3, len(tr.requested(request{}))/3)
		args := []string{"--max-deletions", fmt.Sprint(limit)}
		cmd := tr.run(t, args...)
		if seed%4 >= 2 {
			cmd = tr.delete(t, request{}, append(args, "--yes")...)
		}
		cmd.server.Intercept = unreliable(tr.dice, seed%2 == 1)
		code, summary := cmd.exitCode(), cmd.summary()

		recorded, inDoubt := cmd.logged("deleted"), cmd.logged("unconfirmed")
		tr.forbid(t, recorded.without(cmd.removed()), "it logs the deletion of objects that still exist")
		// One that is still in doubt is logged as unconfirmed, and is not in the history.
		tr.forbid(t, inDoubt.without(inDoubt.without(cmd.remembered(tr.release))), "the history lists unconfirmed deletions")
		maps.Copy(recorded, inDoubt)
		tr.forbid(t, cmd.deleted().without(recorded), "it deletes objects without logging them")
		if len(cmd.deleted()) > limit || summary.Deleted+summary.Unconfirmed != limit || summary.Unconfirmed != len(inDoubt) {
			t.Errorf("%d were deleted with a limit of %d, and the summary is %+v", len(cmd.deleted()), limit, summary)
		}
		// A DELETE that RBAC or admission refuses counts as failed, whatever the code (operating.md).
		if code != 1 || summary.Skipped > 0 || summary.Failed <= summary.Unconfirmed {
			t.Errorf("exit %d, and the summary is %+v", code, summary)
		}
	})
}
