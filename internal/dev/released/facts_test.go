package released

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"pod-cleanup/internal/dev/memserver"
)

// A fact is something that a command line shows. It is still true of a binary that shows it with more keys.
type fact struct {
	line   string
	values map[string]string // by their paths in a JSON document
}

func (f fact) String() string {
	text, _ := json.Marshal(f.values)
	return f.line + "\t" + string(text)
}

func (f fact) isIn(other fact) bool {
	for path, value := range f.values {
		if got, has := other.values[path]; !has || got != value {
			return false
		}
	}
	return true
}

var (
	variable = regexp.MustCompile(`^[A-Z_]+=`)
	// free values differ from run to run, or are sentences and suggestions for people. Only their keys have to stay.
	free = regexp.MustCompile(
		`(^|\.)(time|duration|server|version|bytes|error|hint|why|remedy|warning|mostly|advice\..*)$`)
	tableRow = regexp.MustCompile(`(?m)^(\S+ )?(pod|job)/\S+( +\w+ +\w+ +\S+)?`)
)

const kubeconfigFormat = `
current-context: a
contexts: [{name: a, context: {cluster: a}}]
clusters: [{name: a, cluster: {server: %q}}]`

// run returns what one command line shows in the showcase. It types the line in the form that is accepted today.
func run(t *testing.T, binary, line, today string) (facts []fact, stdout string) {
	server := showcase()
	web := httptest.NewServer(server)
	defer web.Close()
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, push *http.Request) {
		if strings.HasPrefix(push.URL.Path, "/absent") {
			http.NotFound(w, push)
			return
		}
		facts = append(facts, metrics(line, push)...)
	}))
	kubeconfig := filepath.Join(t.TempDir(), "config")
	check(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, kubeconfigFormat, web.URL), 0o600))

	cmd := exec.CommandContext(t.Context(), binary)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig}
	fill := strings.NewReplacer(
		"=GATEWAY", "="+gateway.URL, "KUBECONFIG", kubeconfig, "OVERRIDES", overrides, "EMPTY", "", ":_", ": ",
	)
	for word := range strings.FieldsSeq(today) {
		refused, refuses := strings.CutPrefix(word, "REFUSE=")
		switch {
		case refuses:
			server.Intercept = refuse(refused)
		case word == "HISTORY":
			server.Put(storedHistory())
			cmd.Env = append(cmd.Env, historyVariable)
		case variable.MatchString(word):
			cmd.Env = append(cmd.Env, "CLEANUP_"+fill.Replace(word))
		default:
			cmd.Args = append(cmd.Args, fill.Replace(word))
		}
	}
	output, _ := cmd.Output()
	gateway.Close()
	facts = append(facts, fact{line, map[string]string{"exit": fmt.Sprint(cmd.ProcessState.ExitCode())}})
	return append(facts, printed(t, line, string(output))...), string(output)
}

func refuse(verb string) func(context.Context, memserver.Request) error {
	return func(_ context.Context, request memserver.Request) error {
		if request.Verb == verb {
			return memserver.Status(http.StatusForbidden, "forbidden")
		}
		return nil
	}
}

func metrics(line string, push *http.Request) (facts []fact) {
	decoder := expfmt.NewDecoder(push.Body, expfmt.ResponseFormat(push.Header))
	for family := new(dto.MetricFamily); decoder.Decode(family) == nil; {
		for _, metric := range family.GetMetric() {
			values := map[string]string{"metric": family.GetName(), "path": push.URL.Path}
			for _, label := range metric.GetLabel() {
				values[label.GetName()] = label.GetValue()
			}
			if !strings.HasSuffix(family.GetName(), "_seconds") {
				values["value"] = fmt.Sprint(metric.GetGauge().GetValue())
			}
			facts = append(facts, fact{line, values})
		}
	}
	return facts
}

// printed has a fact for each row of explain, each record of a log, and each entry of a list in JSON.
func printed(t *testing.T, line, output string) (facts []fact) {
	if !strings.HasPrefix(output, "{") && !strings.HasPrefix(output, "[") {
		for _, row := range tableRow.FindAllString(output, -1) {
			facts = append(facts, fact{line, map[string]string{"row": strings.Join(strings.Fields(row), " ")}})
		}
		return facts
	}
	for decoder := json.NewDecoder(strings.NewReader(output)); ; {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return facts
		}
		check(t, err)
		whole := fact{line, map[string]string{}}
		facts = append(append(facts, whole), whole.add("", document)...)
	}
}

// add puts a value into the fact. The entries of a list are facts of their own.
func (f fact) add(path string, value json.RawMessage) (entries []fact) {
	var members map[string]json.RawMessage
	var list []json.RawMessage
	var at time.Time
	switch {
	case free.MatchString(path):
		f.values[path] = ""
	case json.Unmarshal(value, &members) == nil && members != nil:
		for _, key := range slices.Sorted(maps.Keys(members)) {
			entries = append(entries, f.add(strings.TrimPrefix(path+"."+key, "."), members[key])...)
		}
	case json.Unmarshal(value, &list) == nil && list != nil:
		for _, item := range list {
			entry := fact{f.line, map[string]string{}}
			entries = append(append(entries, entry), entry.add(path, item)...)
		}
	case json.Unmarshal(value, &at) == nil && !at.IsZero():
		f.values[path] = at.Sub(now).String()
	default:
		f.values[path] = strings.ReplaceAll(string(value), `"`, "'")
	}
	return entries
}

// names has a fact for each variable that the help lists, and for each command and flag that a shell would offer.
func names(t *testing.T, binary string) (facts []fact) {
	add := func(line, what string, pattern *regexp.Regexp) (found []string) {
		_, output := run(t, binary, line, line)
		found = pattern.FindAllString(output, -1)
		for _, name := range found {
			facts = append(facts, fact{"names", map[string]string{what: name}})
		}
		return found
	}
	for _, line := range []string{"help", "help settings"} {
		add(line, "variable", regexp.MustCompile(`CLEANUP_\w+`))
	}
	for _, command := range append(add("__completeNoDesc EMPTY", "command", regexp.MustCompile(`(?m)^\w+`)), "") {
		add("__completeNoDesc "+command+" -", "flag of pod-cleanup "+command, regexp.MustCompile(`(?m)^-[-\w]+`))
	}
	return facts
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
