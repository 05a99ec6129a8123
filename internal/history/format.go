package history

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// A history is stored as gzipped JSON lines. The first line has the format's version. A later release may add keys
// without changing that version.
const (
	format   = 1
	maxBytes = 512 << 10

	// A history that exceeds these limits when unpacked is rejected, so that it can't make a run exceed
	// its memory limit.
	maxUnpacked  = 8 << 20
	maxLines     = 20_000
	maxLineBytes = 64 << 10
)

// line is one stored line. The first line has Format and Began, and each other line has one of the remaining fields.
type line struct {
	Format int       `json:"format,omitempty"`
	Began  time.Time `json:"began,omitzero"`
	Run    *Run      `json:"run,omitempty"`
	Count  *Count    `json:"count,omitempty"`
	Loss   *loss     `json:"loss,omitempty"`
	Object *Object   `json:"object,omitempty"`
}

type loss struct {
	Namespace string    `json:"namespace"`
	Until     time.Time `json:"until"`
}

// decode returns an empty history if there is no data.
func decode(data []byte) (*History, error) {
	h := &History{}
	if len(data) == 0 {
		return h, nil
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	limited := &io.LimitedReader{R: unpacked, N: maxUnpacked + 1}
	for decoder, n := json.NewDecoder(limited), 0; ; n++ {
		var text json.RawMessage // Check the size before decoding, because a decoded list needs far more memory.
		err := decoder.Decode(&text)
		isTooLarge := limited.N == 0 || n > maxLines || len(text) > maxLineBytes
		switch {
		case isTooLarge:
			return nil, errors.New("it unpacks to more than 8 MiB, 20,000 lines, or 64 KiB in one line")
		case errors.Is(err, io.EOF) && n > 0:
			return h, nil
		case err != nil:
			return nil, fmt.Errorf("it is damaged: line %d: %w", n+1, err)
		}
		if err := h.readLine(text, n); err != nil {
			return nil, err
		}
	}
}

func (h *History) readLine(text []byte, index int) error {
	var l line
	switch err := json.Unmarshal(text, &l); {
	case l.Format > format:
		return fmt.Errorf("it has the format %d, of a later version of pod-cleanup", l.Format)
	case err != nil:
		return fmt.Errorf("it is damaged: line %d: %w", index+1, err)
	case index == 0 && l.Format != format:
		return errors.New("it is damaged: line 1: there is no format")
	case index == 0:
		h.Began = l.Began
	case l.Run != nil:
		h.Runs = append(h.Runs, *l.Run)
	case l.Count != nil:
		h.addCount(*l.Count)
	case l.Loss != nil:
		h.recordLoss(l.Loss.Namespace, l.Loss.Until)
	case l.Object != nil:
		l.Object.clip()
		h.Objects = append(h.Objects, *l.Object)
	}
	return nil
}

// A compressor compresses lines. It ignores errors, because every line can be encoded and a buffer can
// always be written.
type compressor struct {
	packed   bytes.Buffer
	unpacked int
	gzip     *gzip.Writer
	json     *json.Encoder
}

func newCompressor() *compressor {
	p := &compressor{}
	p.gzip = gzip.NewWriter(&p.packed)
	p.json = json.NewEncoder(p)
	p.json.SetEscapeHTML(false) // Escaping would turn each & into six bytes.
	return p
}

func (p *compressor) Write(text []byte) (int, error) {
	p.unpacked += len(text)
	return p.gzip.Write(text)
}

func (p *compressor) add(l line) { _ = p.json.Encode(l) }

// sortedByName returns the records by namespace and name, which is the order that compresses best.
func (h *History) sortedByName() []*Object {
	objects := make([]*Object, len(h.Objects))
	for i := range h.Objects {
		objects[i] = &h.Objects[i]
	}
	slices.SortStableFunc(objects, func(a, b *Object) int { return ByName(*a, *b) })
	return objects
}

func (h *History) encode() (data []byte, fits bool) {
	p := newCompressor()
	p.add(line{Format: format, Began: h.Began})
	for _, run := range h.Runs {
		p.add(line{Run: &run})
	}
	for _, count := range h.Counts {
		p.add(line{Count: &count})
	}
	for _, namespace := range slices.Sorted(maps.Keys(h.Lost)) {
		p.add(line{Loss: &loss{namespace, h.Lost[namespace]}})
	}
	for _, o := range h.sortedByName() {
		p.add(line{Object: o})
	}
	_ = p.gzip.Close()
	return p.packed.Bytes(), p.packed.Len() <= maxBytes && p.unpacked <= maxUnpacked
}

// compressionRatios returns, for each namespace, the compressed size of its records divided by their plain size.
func (h *History) compressionRatios() map[string]float64 {
	ratios := map[string]float64{}
	p := newCompressor()
	objects := h.sortedByName()
	for i, size := 0, 0; i < len(objects); i++ {
		p.add(line{Object: objects[i]})
		size += objects[i].size()
		if namespace := objects[i].Namespace; i+1 == len(objects) || objects[i+1].Namespace != namespace {
			_ = p.gzip.Flush()
			ratios[namespace] = float64(p.packed.Len()) / float64(size)
			p.packed.Reset()
			size = 0
		}
	}
	return ratios
}
