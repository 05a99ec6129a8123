package kube

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A protobuf response is the magic number followed by an envelope, whose payload is the object.
const (
	protobufMagic = "k8s\x00"
	payloadField  = 2
	bytesWireType = 2
)

// decode detects the encoding of a response, and passes the body to the function for that encoding.
func decode(body io.Reader, fromJSON func(*json.Decoder) error, fromProtobuf func(payload *bufio.Reader) error) error {
	r := bufio.NewReader(body)
	if magic, _ := r.Peek(len(protobufMagic)); string(magic) != protobufMagic {
		return fromJSON(json.NewDecoder(r))
	}
	_, _ = r.Discard(len(protobufMagic)) // Peek has buffered it
	found := false
	err := eachField(r, func(number uint64, value *io.LimitedReader) error {
		if number != payloadField {
			return nil
		}
		found = true
		return fromProtobuf(bufio.NewReaderSize(value, 32<<10))
	})
	if err == nil && !found {
		return io.ErrUnexpectedEOF
	}
	return err
}

// eachField visits the fields of a protobuf message. A truncated field is an error.
func eachField(r *bufio.Reader, visit func(number uint64, value *io.LimitedReader) error) error {
	for {
		tag, err := binary.ReadUvarint(r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		size, err := binary.ReadUvarint(r)
		isValid := tag&7 == bytesWireType && size < 1<<40
		if err != nil || !isValid {
			return errors.Join(fmt.Errorf("bad protobuf field %d", tag>>3), err)
		}
		value := &io.LimitedReader{R: r, N: int64(size)}
		if err := visit(tag>>3, value); err != nil {
			return err
		}
		if _, err := io.CopyN(io.Discard, value, value.N); err != nil {
			return io.ErrUnexpectedEOF
		}
	}
}

// eachMember calls read for each key of a JSON object. read must consume the key's value.
func eachMember(d *json.Decoder, read func(key json.Token) error) error {
	return eachElement(d, '{', func() error {
		key, err := d.Token()
		if err != nil {
			return err
		}
		return read(key)
	})
}

// eachElement calls read for each element of a JSON array or object. read must consume the element. A
// null value has no elements.
func eachElement(d *json.Decoder, bracket json.Delim, read func() error) error {
	open, err := d.Token()
	if err != nil || open == nil {
		return err
	}
	if open != bracket {
		return fmt.Errorf("unexpected %.40v in a list", open)
	}
	for d.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = d.Token() // This fails if the response was truncated.
	return err
}
