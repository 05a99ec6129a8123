package reference

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pod-cleanup/internal/dev/memserver"
)

// A shell is a person's terminal. Its kubeconfig has the context staging, and a second cluster called prod.
// Both clusters have the same objects, and each command gets new copies of them.
type shell struct {
	t       *testing.T
	objects []memserver.Object
	env     []string
	// refuses makes both servers answer 403 to some requests.
	refuses func(memserver.Request) bool
}

const twoClusters = `
current-context: staging
contexts: [{name: staging, context: {cluster: staging}}]
clusters: [{name: staging, cluster: {server: %q}}, {name: prod, cluster: {server: %q}}]`

// prepare returns a command that has not started. Its server is prod if onProd is true. It must not use the other one.
func (s shell) prepare(text string, onProd bool) *command {
	t, home := s.t, s.t.TempDir()
	staging, prod := s.newServer(), s.newServer()
	stagingWeb, prodWeb := httptest.NewServer(staging), httptest.NewServer(prod)
	cmd, unused := &command{t: t, server: staging}, prod
	if onProd {
		cmd.server, unused = prod, staging
	}
	t.Cleanup(func() {
		stagingWeb.Close()
		prodWeb.Close()
		if requests := unused.Requests(); len(requests) > 0 {
			t.Errorf("%s reaches the wrong cluster: %v", text, requests[0])
		}
	})
	// Each command has its own servers, so it finds its kubeconfig by a relative path.
	kubeconfig := filepath.Join(home, "config")
	if err := os.WriteFile(kubeconfig, fmt.Appendf(nil, twoClusters, stagingWeb.URL, prodWeb.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(*binary, filepath.Join(home, "pod-cleanup")); err != nil {
		t.Fatal(err)
	}
	cmd.Cmd = exec.CommandContext(t.Context(), "sh", "-c", text)
	cmd.Env = append([]string{"PATH=" + home + ":/usr/bin:/bin", "KUBECONFIG=config",
		"CLEANUP_RATE=1000000", "CLEANUP_BURST=1000000"}, s.env...)
	cmd.Dir = home
	cmd.Stdout, cmd.Stderr = &cmd.stdout, &cmd.stderr
	return cmd
}

func (s shell) newServer() *memserver.Server {
	server := (&cluster{all: s.objects}).server()
	if s.refuses != nil {
		server.Intercept = func(_ context.Context, request memserver.Request) error {
			if s.refuses(request) {
				return forbidden
			}
			return nil
		}
	}
	return server
}

// run types a command, and says yes if it asks. A command with --cluster must reach prod.
func (s shell) run(text string) *command {
	cmd := s.prepare(text, strings.Contains(text, "--cluster"))
	cmd.agree()
	return cmd
}

// screen has the output in single spaces, so that a sentence can be found wherever it was wrapped.
func (c *command) screen() string {
	return strings.Join(strings.Fields(c.stderr.String()+" "+c.stdout.String()), " ")
}

// printedCommand matches a sentence that ends in a colon, and the command on the next line.
var printedCommand = regexp.MustCompile(`(?m)^ *(.*):\r?\n +((?:CLEANUP_.* )?pod-cleanup .*?)\r?$`)

type printed struct{ sentence, command string }

func (c *command) printedCommands() (all []printed) {
	for _, match := range printedCommand.FindAllStringSubmatch(c.stderr.String()+c.stdout.String(), -1) {
		all = append(all, printed{match[1], match[2]})
	}
	return all
}
