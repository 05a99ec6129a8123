package main

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// syntax is what a setting's parser takes, in the terms of a schema. A test holds the two together.
type syntax struct {
	pattern  string // of a value that is text, less the spaces around it
	want     string
	except   []exception
	unquoted string // the schema of a value that is a YAML number or boolean
	list     bool
	loose    bool // it takes some values that the parser refuses. The manual names them.
	narrows  bool // an empty list means all, so blank items are refused
}

// exception is text that fits the pattern, and is wrong all the same.
type exception struct{ pattern, want string }

// An empty value means the default.
func (s syntax) anchored() string { return `(?i)^\s*(` + s.pattern + `)?\s*$` }

var syntaxes = map[reflect.Type]syntax{
	reflect.TypeFor[string]():                {pattern: `[\s\S]*`, unquoted: `{"type": ["number", "boolean"]}`, want: "text"},
	reflect.TypeFor[config.Bool]():           {pattern: `true|false|[tf01]`, unquoted: `{"enum": [true, false, 0, 1]}`, want: "true or false"},
	reflect.TypeFor[config.Format]():         {pattern: `text|json`, want: "text or json"},
	reflect.TypeFor[config.Level]():          {pattern: `warning|(debug|info|warn|error)([+-]\d{1,18})?`, want: "debug, info, warn or error"},
	reflect.TypeFor[policy.Count]():          whole(0, math.MaxInt32, ""),
	reflect.TypeFor[policy.Positive]():       whole(1, math.MaxInt32, ""),
	reflect.TypeFor[policy.Percent]():        whole(0, 100, `\s*%?`),
	reflect.TypeFor[config.Rate]():           rate(),
	reflect.TypeFor[policy.TTL]():            ttl(),
	reflect.TypeFor[policy.Globs]():          globs(false),
	reflect.TypeFor[policy.Included]():       globs(true),
	reflect.TypeFor[policy.OwnerKinds]():     ownerKinds(policy.CoreKinds, "CronJob.batch or ScaledJob.keda.sh"),
	reflect.TypeFor[policy.FinishingKinds](): ownerKinds(nil, "Workflow.argoproj.io or TaskRun.tekton.dev"),
	reflect.TypeFor[policy.PendingTTL]():     pendingTTL(),
	reflect.TypeFor[config.LabelSelector]():  labelSelector(),
	reflect.TypeFor[config.FieldSelector]():  fieldSelector(),
	reflect.TypeFor[config.URL]():            url(),
}

// atMost matches the numbers from 0 to limit, with any leading zeros.
func atMost(limit int64) string {
	digits := strconv.FormatInt(limit, 10)
	choices := []string{fmt.Sprintf(`\d{1,%d}`, len(digits)-1), digits}
	for i, digit := range digits {
		if digit > '0' {
			choices = append(choices, fmt.Sprintf(`%s[0-%c]\d{%d}`, digits[:i], digit-1, len(digits)-i-1))
		}
	}
	return `0*` + oneOf(choices...)
}

func oneOf(choices ...string) string { return "(" + strings.Join(choices, "|") + ")" }

func withCommas(item string) string { return `[\s,]*(` + item + `\s*(,[\s,]*|$))*` }

func whole(low, high int64, suffix string) syntax {
	s := syntax{
		pattern:  oneOf(`\+?`+atMost(high), `-0+`) + suffix,
		unquoted: fmt.Sprintf(`{"type": "integer", "minimum": %d, "maximum": %d}`, low, high),
		want:     fmt.Sprintf("a whole number from %d to %d", low, high),
	}
	if low > 0 {
		s.except = []exception{{`^\s*[+-]?0+\s*$`, s.want}}
	}
	return s
}

func rate() syntax {
	const want = "a number of requests a second above 0, such as 50 or 0.5"
	return syntax{
		pattern: `\+?(\d+\.?\d*|\.\d+)(e[+-]?[0-2]?\d\d?)?`, want: want,
		unquoted: `{"type": "number", "exclusiveMinimum": 0}`,
		except:   []exception{{`^\s*\+?[0.]+([eE]|\s*$)`, want}},
	}
}

func ttl() syntax {
	const want = "a whole number with a unit, such as 90s, 15m, 36h, 7d, 2w or 1d12h, under 290 years, or 0, or never"
	var parts []string
	for _, unit := range []string{"w", "d", "h", "m", "s"} {
		one, _ := policy.ParseTTL("1" + unit)
		parts = append(parts, atMost(int64(policy.Never/one))+` *`+unit)
	}
	return syntax{
		pattern: `0|never|(` + oneOf(parts...) + ` *)+`, unquoted: `{"const": 0}`, want: want,
		except: []exception{{`^\s*\d+ *M`, "m for minutes, or days such as 30d: a capital M could mean months"}},
	}
}

// A pattern can't add up the parts of a duration, so this refuses a short one only as people write it.
func pendingTTL() syntax {
	s := ttl()
	s.unquoted, s.loose, s.want = "", true, "5m or more, such as 30m, 36h or 7d, or never"
	short := oneOf(`0`, `0*[1-4] *m *(`+atMost(59)+` *s)?`, atMost(299)+` *s`)
	s.except = append(s.except, exception{`(?i)^\s*(0+ *[wdhms] *)*` + oneOf(short, `0+ *[wdhms]`) + `\s*$`, s.want})
	return s
}

func globs(narrows bool) syntax {
	const (
		alphabet  = "0123456789abcdefghijklmnopqrstuvwxyz"
		character = `([a-z0-9*?]|\[\^?([a-z0-9](-[a-z0-9])?)+\])`
		want      = "namespace names or globs, such as staging or ci-*, and in quotes if all digits"
	)
	var backwards []string
	for i := 1; i < len(alphabet); i++ {
		backwards = append(backwards, fmt.Sprintf("%c-[%s]", alphabet[i], alphabet[:i]))
	}
	return syntax{
		pattern: withCommas(character + `((` + character + `|-){0,61}` + character + `)?`), want: want, list: true, narrows: narrows,
		except: []exception{
			{`(?i)\[` + oneOf(backwards...) + `+\]`, "a glob whose ranges run upwards, such as team-[a-z]"},
			{`(^|,)\s*\[[^\]]*\]\s*(,|$)`, "a list without quotes around it; with --set, write {prod,dev}"},
		},
	}
}

const dnsLabel = `[a-z0-9]([a-z0-9-]*[a-z0-9])?`

func ownerKinds(bare []string, examples string) syntax {
	kinds := append([]string{`[a-z][a-z0-9]*(\.` + dnsLabel + `)+`}, bare...)
	return syntax{pattern: withCommas(oneOf(kinds...)), list: true, want: "Kind.group, such as " + examples}
}

func labelSelector() syntax {
	const (
		name = `[a-z0-9]([\w.-]{0,61}[a-z0-9])?`
		key  = `((?-i:` + dnsLabel + `(\.` + dnsLabel + `)*)/)?` + name
		set  = `\s+(?-i:in|notin)\s*\(\s*(` + name + `)?\s*(,\s*(` + name + `)?\s*)*\)`
	)
	term := oneOf(`!\s*`+key, key+oneOf(`\s*(==?|!=)\s*(`+name+`)?`, `\s*[<>]\s*`+atMost(math.MaxInt64), set)+`?`)
	return syntax{pattern: term + `(\s*,\s*` + term + `)*[\s,]*`, want: "a label selector as text, such as team=data,tier!=db"}
}

func fieldSelector() syntax {
	terms := []string{`==?|!=`} // kubectl ignores a term with neither field nor value
	for _, field := range slices.Sorted(maps.Keys(config.PodFields)) {
		value := `[\w.:-]*`
		if words := config.PodFields[field]; words != nil {
			value = oneOf(words...)
		}
		terms = append(terms, strings.ReplaceAll(field, ".", `\.`)+`\s*(==?|!=)\s*`+value)
	}
	const want = "a field selector that kubectl takes for pods, such as status.phase=Failed or spec.nodeName!=node-1"
	return syntax{pattern: withCommas(oneOf(terms...)), want: want, except: []exception{{`^\s*[,=!][\s,=!]*$`, want}}}
}

func url() syntax {
	const escaped = `%[0-9a-f]{2}`
	return syntax{
		pattern: `https?://(([\w.~!$&'()*+,;=:@-]|` + escaped + `)*@)?([\w.-]+|\[[0-9a-f:.]+\])(:\d*)?(/([^\x00-\x1f\x7f?#@%]|` + escaped + `)*)?`,
		want:    "a URL with no query, such as http://pushgateway.monitoring:9091, and any password in it percent-encoded",
	}
}
