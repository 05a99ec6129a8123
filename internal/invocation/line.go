package invocation

import (
	"net/url"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/selection"
)

// Command is the word after the name of the program.
type Command string

// The commands. A run has no word.
const (
	Run      Command = ""
	Delete   Command = "delete"
	Overview Command = "overview"
	Explain  Command = "explain"
	History  Command = "history"
	Diff     Command = "diff"
	Status   Command = "status"
	Settings Command = "settings"
)

// Deletes reports whether the command can delete. Its dry run counts too, because that must name the same objects.
func (c Command) Deletes() bool { return c == Run || c == Delete }

// selects reports whether the command takes a kind, names and filters.
func (c Command) selects() bool { return c == Delete || c == Overview || c == Explain || c == History }

// CommandLine is what the user typed. Each value is still text, and is empty if its flag was not given.
type CommandLine struct {
	// Variables and Kubeconfig are assignments before the program's name. Only a command that we print has them.
	Variables  config.Values
	Kubeconfig string
	// Program is pod-cleanup, or kubectl pod-cleanup.
	Program string
	Command Command
	Args    []string
	// AfterDash is the number of arguments that follow --, or nil if there is no --.
	AfterDash *int

	// Namespaces has each -n, and AllNamespaces is -A.
	Namespaces    []string
	AllNamespaces bool
	// Selectors has each -l, and Filters each --cause, --node and --owner.
	Selectors, FieldSelectors []string
	Filters                   map[selection.Dimension][]string

	// Settings has the flags that are named after a setting.
	Settings config.Values
	// Access has kubectl's flags that choose the cluster and the identity.
	Access []Flag

	FromCronJob         string
	Installed, Defaults bool

	Output, By, Top, OlderThan, Since, Filename string
	All, Yes, IgnoreNotFound, ExitCode          bool
}

// Flag is the name of one flag, without its dashes, and its value.
type Flag struct{ Name, Value string }

func (l CommandLine) namesRelease() bool { return l.Installed || l.FromCronJob != "" }

// choosesNamespaces reports whether a flag says which namespaces to use. An environment variable does not count.
func (l CommandLine) choosesNamespaces() bool {
	return len(l.Namespaces) > 0 || l.AllNamespaces || l.Settings.Namespaces.IsGiven()
}

func (l CommandLine) accessFlag(name string) string {
	if i := slices.IndexFunc(l.Access, func(f Flag) bool { return f.Name == name }); i >= 0 {
		return l.Access[i].Value
	}
	return ""
}

// String writes the command line for a POSIX shell. Every command that the program prints comes from here.
// It leaves out credentials.
func (l CommandLine) String() string {
	var w words
	if l.Command != Run {
		w = append(w, string(l.Command))
	}
	w = append(w, l.Args...)
	w.addSwitch("--all", l.All)
	w.add("-n", l.Namespaces...)
	w.addSwitch("-A", l.AllNamespaces)
	w.add("-l", l.Selectors...)
	w.add("--field-selector", l.FieldSelectors...)
	for _, by := range selection.Dimensions {
		w.add("--"+string(by), l.Filters[by]...)
	}
	w.add("--older-than", l.OlderThan)
	w.add("--since", l.Since)
	w.add("--by", l.By)
	w.add("--top", l.Top)
	w.add("-f", l.Filename)
	w.addSettings(l.Settings)
	w.add("--from-cronjob", l.FromCronJob)
	w.addSwitch("--installed", l.Installed)
	w.addSwitch("--defaults", l.Defaults)
	w.addAccess(l.Access)
	w.add("-o", l.Output)
	w.addSwitch("--exit-code", l.ExitCode)
	w.addSwitch("--ignore-not-found", l.IgnoreNotFound)
	w.addSwitch("--yes", l.Yes)
	var assignments string
	if l.Kubeconfig != "" {
		assignments = "KUBECONFIG=" + shellescape.Quote(l.Kubeconfig) + " "
	}
	for _, v := range l.Variables.Given() {
		assignments += v.Name + "=" + shellescape.Quote(v.In(&l.Variables).Text) + " "
	}
	return strings.TrimSpace(assignments + l.Program + " " + shellescape.QuoteCommand(w))
}

// words are the arguments of a shell command, before they are quoted.
type words []string

func (w *words) addSwitch(flag string, isSet bool) {
	if isSet {
		*w = append(*w, flag)
	}
}

func (w *words) add(flag string, values ...string) {
	for _, value := range values {
		if strings.HasPrefix(value, "-") { // As a word of its own, it would look like the next flag.
			*w = append(*w, flag+"="+value)
		} else if value != "" {
			*w = append(*w, flag, value)
		}
	}
}

func (w *words) addSettings(settings config.Values) {
	for _, v := range settings.Given() {
		switch flag, text := "--"+v.Flag(), v.In(&settings).Text; {
		case v.IsBool():
			*w = append(*w, flag+"="+text)
		case v.IsSecret():
			w.add(flag, withoutCredentials(text))
		default:
			w.add(flag, text)
		}
	}
}

func (w *words) addAccess(flags []Flag) {
	for _, f := range flags {
		switch flag := "--" + f.Name; f.Name {
		case "token", "password":
		case "server", "proxy-url":
			w.add(flag, withoutCredentials(f.Value))
		case "insecure-skip-tls-verify", "disable-compression":
			*w = append(*w, flag+"="+f.Value)
		default:
			w.add(flag, f.Value)
		}
	}
}

// withoutCredentials removes the user information and the query from a URL, which may lack its scheme.
func withoutCredentials(address string) string {
	address, _, _ = strings.Cut(address, "?")
	at := strings.LastIndex(address, "@")
	if at < 0 {
		return address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return address[at+1:]
	}
	parsed.User = nil
	return parsed.String()
}
