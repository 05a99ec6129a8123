package reference

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"pod-cleanup/internal/dev/memserver"
)

// This file runs the binary, and reads what it prints as a user's script would.

const checkout = "../../.."

var (
	deep      = flag.Bool("deep", false, "try twenty times as many clusters")
	firstSeed = flag.Int("seed", 0, "the seed of the first cluster")
	binary    = flag.String("binary", "", "the program to try, in place of one that is built from the checkout")
)

func TestMain(m *testing.M) {
	flag.Parse()
	debug.SetGCPercent(400) // each command gets a copy of the cluster
	dir, err := os.MkdirTemp("", "pod-cleanup-reference-")
	if err == nil && *binary == "" {
		*binary = filepath.Join(dir, "pod-cleanup")
		build := exec.Command("go", "build", "-race=false", "-o", *binary, checkout)
		build.Stderr = os.Stderr
		err = build.Run()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// forSeeds runs a test for each of n seeds. Where one fails, -run with its name tries just that again.
func forSeeds(t *testing.T, n int, test func(t *testing.T, seed int)) {
	t.Parallel()
	if *deep {
		n *= 20
	} else if testing.Short() {
		n = min(n, 3) // which has the defaults, the chart, and the settings that delete early
	}
	for seed := *firstSeed; seed < *firstSeed+n; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

// A command is one call of the binary, with a server of its own.
type command struct {
	*exec.Cmd
	t              *testing.T
	server         *memserver.Server
	stdout, stderr bytes.Buffer
}

func (c *cluster) command(t *testing.T, env []string, args ...string) *command {
	cmd := &command{t: t, server: c.server()}
	web := httptest.NewServer(cmd.server)
	t.Cleanup(web.Close)
	pace := []string{"--server", web.URL, "--rate=1000000", "--burst=1000000", "--output=json"}
	cmd.Cmd = exec.CommandContext(t.Context(), *binary, slices.Concat(args, pace)...)
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	cmd.Stdout, cmd.Stderr = &cmd.stdout, &cmd.stderr
	return cmd
}

// with adds an installed release.
func (c *command) with(r release) *command {
	c.server.Put(r.DeepCopy())
	return c
}

func (c *command) exitCode() int {
	if c.Process == nil {
		_ = c.Start()
	}
	_ = c.Wait()
	return c.ProcessState.ExitCode()
}

func (c *command) succeeds() *command {
	c.t.Helper()
	if code := c.exitCode(); code != 0 {
		c.t.Fatalf("%q: exit %d\n%.3000s\n%.3000s", c.Args, code, &c.stderr, &c.stdout)
	}
	return c
}

// named is how JSON names an object.
type named struct{ Kind, Namespace, Name string }

func (n named) id() id { return idOf(n.Namespace, n.Kind, n.Name) }

type record struct {
	named
	Level, Msg, Reason                            string
	Deleted, Skipped, Failed, Remaining, Unjudged int
	WithOwner, Unconfirmed                        int
}

func (c *command) records() (all []record) {
	for line := range bytes.Lines(c.stdout.Bytes()) {
		all = append(all, parse[record](c.t, line))
	}
	return all
}

func (c *command) summary() record {
	all := c.records()
	return all[len(all)-1]
}

// logged returns the objects that have a record with that message, and with one of the reasons if any are given.
func (c *command) logged(message string, reasons ...string) set {
	members := set{}
	for _, r := range c.records() {
		if r.Msg == message && (reasons == nil || slices.Contains(reasons, r.Reason)) {
			members[r.id()] = true
		}
	}
	return members
}

// deleted returns the objects that got a DELETE.
func (c *command) deleted() set {
	var objects []memserver.Object
	for _, d := range c.server.Deletions() {
		objects = append(objects, d.Object)
		// architecture.md: every DELETE has both preconditions.
		if p := d.Options.Preconditions; p == nil || p.UID == nil || p.ResourceVersion == nil {
			c.t.Fatalf("the DELETE of %s lacks a precondition", d.Object.GetName())
		}
	}
	return setOf(objects)
}

// removed returns the objects that got a DELETE, and those that the garbage collector then deletes. Call it only once.
func (c *command) removed() set { return setOf(c.server.Collect()) }

// remembered runs another command to list the objects in the history, after this command has exited.
func (c *command) remembered(r release) set {
	ask := (&cluster{}).command(c.t, nil, "history").with(r)
	ask.server.Put(c.server.Objects("configmaps")...)
	members := set{}
	for _, o := range parse[struct{ Objects []named }](c.t, ask.succeeds().stdout.Bytes()).Objects {
		members[o.id()] = true
	}
	return members
}

func (c *command) wroteNothing() {
	c.t.Helper()
	for _, request := range c.server.Requests() {
		if request.Verb != "get" && request.Verb != "list" {
			c.t.Fatalf("%q sent: %v", c.Args, request)
		}
	}
}

func parse[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// forbid fails if there are any such objects, and shows the first.
func (r reading) forbid(t *testing.T, members set, what string) {
	t.Helper()
	if len(members) > 0 {
		all := members.members()
		t.Errorf("%s: %d, such as %q\n%s\nthe settings: %v", what, len(all), all[:min(len(all), 4)], r.describe(all[0]),
			r.settings)
	}
}

// same compares what a command did with what it must do.
func (r reading) same(t *testing.T, command string, got, want set) {
	t.Helper()
	r.forbid(t, got.without(want), command+" deletes objects that must be kept")
	r.forbid(t, want.without(got), command+" keeps objects that must be deleted")
}
