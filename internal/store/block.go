package store

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"

	"github.com/klauspost/compress/s2"
)

// A block is a compressed sequence of frames. It is in memory if data is set, and otherwise in the file at offset.
type block struct {
	data      []byte
	offset    int64
	size, sum uint32
	firstKey  uint64
}

func compress(frames []byte) block {
	return block{data: bytes.Clone(s2.Encode(nil, frames))} // The clone drops the encoder's spare capacity.
}

// appendFrame appends one frame, which is a length followed by that many bytes.
func appendFrame(frames, frame []byte) []byte {
	return append(binary.AppendUvarint(frames, uint64(len(frame))), frame...)
}

func firstFrame(frames []byte) (frame, rest []byte) {
	size, n := binary.Uvarint(frames)
	return frames[n:][:size], frames[n:][size:]
}

// A codec turns values into frames that can be decoded in any order, or skipped. gob sends the description of a type
// only with the first value, so newCodec passes one value through the decoder.
type codec[T any] struct {
	buffer  bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func newCodec[T any]() *codec[T] {
	c := &codec[T]{}
	c.encoder, c.decoder = gob.NewEncoder(&c.buffer), gob.NewDecoder(&c.buffer)
	c.decode(c.encode(new(T)))
	return c
}

// encode returns bytes that are valid until the next call.
func (c *codec[T]) encode(value *T) []byte {
	c.buffer.Reset()
	must(c.encoder.Encode(value))
	return c.buffer.Bytes()
}

func (c *codec[T]) decode(frame []byte) *T {
	value := new(T)
	c.buffer.Reset()
	c.buffer.Write(frame)
	must(c.decoder.Decode(value))
	return value
}

// must panics on an error. Blocks in the file have a checksum, so only a type that gob does not support can cause one.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
