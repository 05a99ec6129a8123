package policy

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count is a whole number, where 0 turns the setting off.
type Count int

// UnmarshalText lets a Count be a setting.
func (c *Count) UnmarshalText(text []byte) error { return readInt(c, string(text), 0, math.MaxInt32) }

// Positive is a whole number above 0.
type Positive int

// UnmarshalText lets a Positive be a setting.
func (p *Positive) UnmarshalText(text []byte) error {
	return readInt(p, string(text), 1, math.MaxInt32)
}

// Percent is a whole number from 0 to 100.
type Percent int

// UnmarshalText takes a percent sign too.
func (p *Percent) UnmarshalText(text []byte) error {
	return readInt(p, strings.TrimSpace(strings.TrimSuffix(string(text), "%")), 0, 100)
}

// readInt reads base 10 only: envconfig would take 010 for 8.
func readInt[T ~int](target *T, text string, low, high int) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < low || n > high {
		return fmt.Errorf("want a whole number from %d to %d", low, high)
	}
	*target = T(n)
	return nil
}
