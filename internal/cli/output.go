package cli

import (
	"fmt"
	"io"
	"sync"

	"pod-cleanup/internal/report"
)

// output wraps standard output, and detects write errors.
type output struct {
	file stream
	// failed is called with the first write error, before that Write returns.
	failed func(error)
	// fallback receives the output that could not be written, and all later output.
	fallback io.Writer

	mu  sync.Mutex
	err error
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		_, err := o.file.Write(text)
		if err == nil {
			return len(text), nil
		}
		o.err = fmt.Errorf("%w: %w", report.ErrNoOutput, err)
		o.failed(o.err)
	}
	return o.fallback.Write(text)
}

func (o *output) IsTerminal() bool { return o.file.IsTerminal() }
func (o *output) Width() int       { return o.file.Width() }
