// Package report formats decisions and results as log records, metrics, tables and JSON.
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

// maxValue limits the size of a logged value, in bytes. A webhook's denial message can be of any length.
const maxValue = 1000

// ErrNoOutput stops a command whose standard output can't be written.
var ErrNoOutput = errors.New("stopped, because standard output can't be written")

// LogOptions say how records are written.
type LogOptions struct {
	Level        slog.Level
	JSON, Colour bool
	// Terminal omits the date from timestamps.
	Terminal bool
}

// NewLogger returns a logger that limits the length of every value and removes control characters from it.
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

// escapeFixer works around a bug in tint. With colour on, tint quotes a text and then replaces each \x1b with ESC, even
// if the original text only contained those four characters. Such an ESC follows a backslash, which tint's own escape
// sequences never do.
type escapeFixer struct{ terminal io.Writer }

// Write must be called with one whole record.
func (k escapeFixer) Write(record []byte) (int, error) {
	restored := bytes.ReplaceAll(record, []byte("\\\x1b"), []byte(`\\x1b`))
	if _, err := k.terminal.Write(restored); err != nil {
		return 0, err
	}
	return len(record), nil
}

// sanitizeAttr handles keys and values of any type, because client-go can log anything.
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

// Sanitize limits the length of a text, and replaces terminal control characters with spaces. Quoting is not enough,
// because tint lets escape sequences through when colour is on.
func Sanitize(text string) string { return facts.Sanitize(text, maxValue) }
