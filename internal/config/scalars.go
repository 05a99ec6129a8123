package config

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"pod-cleanup/internal/facts"
)

// expect returns nil if the value is valid, and otherwise an error that describes the valid values.
func expect(isValid bool, validValues string) error {
	if isValid {
		return nil
	}
	return errors.New("expected " + validValues)
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(strings.ToLower(text))
	return value, expect(err == nil, "true or false")
}

// parseInt accepts only base 10. envconfig would parse 010 as octal.
func parseInt(text string, low, high int) (int, error) {
	n, err := strconv.Atoi(text)
	inRange := low <= n && n <= high
	return n, expect(err == nil && inRange, fmt.Sprintf("a whole number from %d to %d", low, high))
}

// ParseCount parses a whole number that is 0 or more.
func ParseCount(text string) (int, error) { return parseInt(strings.TrimSpace(text), 0, math.MaxInt32) }

// AutoRate is the value of the setting rate that adapts to the API server. It starts at firstAutoRate.
const (
	AutoRate      = "auto"
	firstAutoRate = 50
)

func parseRate(text string) (perSecond float64, isAuto bool, err error) {
	if strings.EqualFold(text, AutoRate) {
		return firstAutoRate, true, nil
	}
	n, err := strconv.ParseFloat(text, 64)
	isPositive := n > 0 && !math.IsInf(n, 0)
	return n, false, expect(err == nil && isPositive, "auto, or a number of requests a second above 0, such as 50 or 0.5")
}

// With a shorter TTL, a pod would be deleted while it is still being scheduled, or while its image is being pulled.
const minPendingTTL = facts.TTL(5 * time.Minute)

func parseTTL(v Variable, text string) (facts.TTL, error) {
	ttl, err := facts.ParseTTL(text)
	if v.Type == "PendingTTL" && ttl < minPendingTTL {
		return ttl, errors.New("that would delete pods that are only starting: expected 5m or more, or never")
	}
	return ttl, err
}

// ParseAge parses a finite duration in the syntax of a TTL.
func ParseAge(text string) (facts.TTL, error) {
	age, _ := facts.ParseTTL(text) // ParseTTL returns Never for an invalid text.
	return age, expect(age != facts.Never, "0, or a whole number with a unit, such as 90s, 15m, 36h or 7d")
}

func parseTimeout(text string) (time.Duration, error) {
	age, err := ParseAge(text)
	return time.Duration(age), expect(err == nil && age > 0, "a whole number above 0 with a unit, such as 90s, 10m or 1h")
}

// A size below minSize is probably a mistake: a missing unit, or an m that was meant as M.
const minSize = 1 << 20

func parseSize(text string) (int64, error) {
	quantity, err := resource.ParseQuantity(text)
	hasNumber := strings.ContainsAny(text, "0123456789") // A bare Mi would be parsed as 0.
	largeEnough := quantity.IsZero() || quantity.Value() >= minSize
	isValid := err == nil && hasNumber && largeEnough
	return quantity.Value(), expect(isValid, "a size of 1Mi or more, such as 512Mi or 2Gi, or 0")
}

func parseLevel(text string) (level slog.Level, err error) {
	if strings.EqualFold(text, "warning") {
		text = "warn"
	}
	err = level.UnmarshalText([]byte(text))
	return level, expect(err == nil, "debug, info, warn or error")
}

func parseFormat(text string) (isJSON bool, err error) {
	isJSON = strings.EqualFold(text, "json")
	return isJSON, expect(isJSON || strings.EqualFold(text, "text"), "text or json")
}

// ParseName reads NAMESPACE/NAME.
func ParseName(text string) (types.NamespacedName, error) {
	namespace, name, _ := strings.Cut(strings.ToLower(text), "/")
	parsed := types.NamespacedName{Namespace: strings.TrimSpace(namespace), Name: strings.TrimSpace(name)}
	if len(validation.IsDNS1123Label(parsed.Namespace)) > 0 || len(validation.IsDNS1123Subdomain(parsed.Name)) > 0 {
		return types.NamespacedName{}, fmt.Errorf("%.200q: expected NAMESPACE/NAME, such as ops/pod-cleanup", text)
	}
	return parsed, nil
}

func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != ""
	// An @ in the path means that the password contains a slash. Part of the password would then be
	// logged as the address.
	isValid := isHTTP && !strings.ContainsAny(text, "?#") && !strings.Contains(parsed.Path, "@")
	const expected = "a URL with no query, such as http://pushgateway:9091, and any password in it percent-encoded"
	return parsed, expect(isValid, expected)
}
