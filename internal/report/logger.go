// Package report tells people and machines what was decided and done.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/lmittmann/tint"

	"pod-cleanup/internal/facts"
)

// maxValue bounds a logged value, in bytes. A webhook's refusal can be of any length.
const maxValue = 1000

// ErrNoOutput ends a command whose standard output has failed.
var ErrNoOutput = errors.New("stopped, because standard output can't be written")

// LogOptions say how records are written.
type LogOptions struct {
	Level        slog.Level
	JSON, Colour bool
	// Terminal leaves the date out.
	Terminal bool
}

// NewLogger returns a logger whose every value is one bounded, inert field.
func NewLogger(w io.Writer, o LogOptions) *slog.Logger {
	if o.JSON {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: o.Level, ReplaceAttr: sanitizeAttr}))
	}
	if o.Colour {
		w = escapeFixer{w}
	}
	timeFormat := time.RFC3339
	if o.Terminal {
		timeFormat = time.TimeOnly
	}
	return slog.New(tint.NewTextHandler(w, &tint.Options{
		Level: o.Level, ReplaceAttr: sanitizeAttr, NoColor: !o.Colour, TimeFormat: timeFormat,
	}))
}

// escapeFixer undoes a fault of tint. When it colours, tint quotes a text and then turns each \x1b into ESC,
// also where the text only had those four letters. That leaves ESC after a backslash, where tint's own never are.
type escapeFixer struct{ terminal io.Writer }

// Write takes one whole record.
func (k escapeFixer) Write(record []byte) (int, error) {
	restored := bytes.ReplaceAll(record, []byte("\\\x1b"), []byte(`\\x1b`))
	if _, err := k.terminal.Write(restored); err != nil {
		return 0, err
	}
	return len(record), nil
}

// sanitizeAttr covers keys and values of any type, because client-go logs what it likes.
func sanitizeAttr(_ []string, attr slog.Attr) slog.Attr {
	attr.Key = Sanitize(attr.Key)
	switch attr.Value.Kind() {
	case slog.KindString:
		attr.Value = slog.StringValue(Sanitize(attr.Value.String()))
	case slog.KindAny:
		attr.Value = sanitizeValue(attr.Value.Any())
	default:
	}
	return attr
}

// sanitizeValue leaves a harmless value as it is, so that it keeps its shape in JSON.
func sanitizeValue(value any) slog.Value {
	if err, ok := value.(error); ok {
		return slog.StringValue(Sanitize(err.Error()))
	}
	text := fmt.Sprintf("%+v", value)
	if sanitized := Sanitize(text); sanitized != text {
		return slog.StringValue(sanitized)
	}
	return slog.AnyValue(value)
}

// Sanitize bounds a text, and turns all that a terminal would act on into spaces.
// Quoting is not enough: tint lets escape sequences through when it colours.
func Sanitize(text string) string { return facts.Sanitize(text, maxValue) }
