package history

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A history is stored as gzipped JSON lines. The first has the format. A later release may add keys within a format.
const (
	format   = 1
	maxBytes = 512 << 10

	// What unpacks past these is refused, so that no history can get a run killed for its memory.
	maxUnpacked = 8 << 20
	maxLines    = 20_000
)

// A line has one of these.
type line struct {
	Format int     `json:"format,omitempty"`
	Run    *Run    `json:"run,omitempty"`
	Count  *Count  `json:"count,omitempty"`
	Object *Object `json:"object,omitempty"`
}

// decode takes no data for an empty history.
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
		var l line
		switch err := decoder.Decode(&l); {
		case limited.N == 0 || n > maxLines:
			return nil, errors.New("it unpacks to more than 8 MiB or 20,000 lines")
		case errors.Is(err, io.EOF) && n > 0:
			return h, nil
		case l.Format > format:
			return nil, fmt.Errorf("it has the format %d, of a later version of pod-cleanup", l.Format)
		case err != nil || (n == 0 && l.Format != format):
			return nil, fmt.Errorf("it is damaged: line %d: %w", n+1, cmp.Or(err, errors.New("there is no format")))
		case l.Run != nil:
			h.Runs = append(h.Runs, *l.Run)
		case l.Count != nil:
			h.count(*l.Count)
		case l.Object != nil:
			h.Objects = append(h.Objects, *l.Object)
		}
	}
}

// encode leaves out the last objects until the rest fit.
func (h *History) encode() []byte {
	for objects := h.Objects; ; {
		var text, packed bytes.Buffer
		write := json.NewEncoder(&text).Encode // no line can fail to be encoded, nor a buffer to be written
		_ = write(line{Format: format})
		for _, run := range h.Runs {
			_ = write(line{Run: &run})
		}
		for _, count := range h.Counts {
			_ = write(line{Count: &count})
		}
		for _, o := range slices.SortedStableFunc(slices.Values(objects), ByPlace) { // what is alike packs better
			_ = write(line{Object: &o})
		}
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(text.Bytes())
		_ = packer.Close()
		excess := max(float64(packed.Len())/maxBytes, float64(text.Len())/maxUnpacked)
		if excess <= 1 || len(objects) == 0 {
			return packed.Bytes()
		}
		objects = objects[:int(float64(len(objects))/excess*0.99)]
	}
}
