package facts

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// TTL is how long an object is kept after it has finished.
type TTL time.Duration

// Never is the TTL that does not expire.
const Never TTL = math.MaxInt64

const day = 24 * time.Hour

var (
	ttlSyntax = regexp.MustCompile(`^(\d+ *[wdhmsWDHMS] *)+$`) // (?i) would let in the long s, U+017F
	ttlPart   = regexp.MustCompile(`(\d+) *([wdhms])`)
	// "6M" may well mean six months, whereas "1H30M" can only mean minutes.
	ttlMonths = regexp.MustCompile(`^\d+ *M`)
	ttlUnits  = map[string]time.Duration{"w": 7 * day, "d": day, "h": time.Hour, "m": time.Minute, "s": time.Second}
)

// ParseTTL parses a TTL from a setting or an annotation.
func ParseTTL(text string) (TTL, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "0":
		return 0, nil
	case strings.EqualFold(text, "never"):
		return Never, nil
	case !ttlSyntax.MatchString(text):
		return Never, errors.New(
			"expected a whole number with a unit, such as 90s, 15m, 36h, 7d, 2w or 1d12h, or 0, or never",
		)
	case ttlMonths.MatchString(text):
		return Never, errors.New("a capital M could mean minutes or months: expected m for minutes, or days such as 30d")
	}
	var sum time.Duration
	for _, part := range ttlPart.FindAllStringSubmatch(strings.ToLower(text), -1) {
		unit := ttlUnits[part[2]]
		n, err := strconv.ParseInt(part[1], 10, 64)
		if err != nil || n > int64((math.MaxInt64-sum)/unit) {
			return Never, errors.New("too long: expected less than 290 years, or never")
		}
		sum += time.Duration(n) * unit
	}
	return TTL(sum), nil
}

// Duration converts the TTL to a time.Duration.
func (t TTL) Duration() time.Duration { return time.Duration(t) }

// String writes the TTL as ParseTTL reads it.
func (t TTL) String() string {
	if t == Never {
		return "never"
	}
	text, rest := "", time.Duration(t)
	for _, name := range []string{"d", "h", "m", "s"} {
		if unit := ttlUnits[name]; rest >= unit {
			text += strconv.FormatInt(int64(rest/unit), 10) + name
			rest %= unit
		}
	}
	if text == "" {
		return "0"
	}
	return text
}
