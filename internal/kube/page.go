package kube

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// client-go keeps three copies of a page in memory while it decodes it, which for large pods exceeds our memory limit.
// This file decodes one object at a time instead.

// These are the protobuf field numbers of a list's metadata and items.
const (
	metadataField = 1
	itemField     = 2
)

// object is a pointer to a Kubernetes API type.
type object[O any] interface {
	*O
	metav1.ObjectMetaAccessor
	Unmarshal(protobuf []byte) error
}

// readPage reads one page of a list, in either of the encodings that we accept, and returns its metadata.
func readPage[O any, P object[O]](body io.Reader, visit func(P)) (metav1.ListMeta, error) {
	var meta *metav1.ListMeta
	var buffer bytes.Buffer
	err := decode(body, func(list *json.Decoder) error {
		return eachMember(list, func(key json.Token) error {
			switch key {
			case "metadata":
				return list.Decode(&meta)
			case "items":
				return eachElement(list, '[', func() error {
					item := P(new(O))
					err := list.Decode(item)
					if err == nil {
						visit(item)
					}
					return err
				})
			}
			return list.Decode(new(json.RawMessage))
		})
	}, func(list *bufio.Reader) error {
		return eachField(list, func(number uint64, value *io.LimitedReader) error {
			buffer.Reset()
			if _, err := buffer.ReadFrom(value); err != nil {
				return err
			}
			if value.N > 0 {
				return io.ErrUnexpectedEOF // In protobuf, a truncated object can look like a complete one.
			}
			switch number {
			case metadataField:
				meta = &metav1.ListMeta{}
				return meta.Unmarshal(buffer.Bytes())
			case itemField:
				return readItem(buffer.Bytes(), visit)
			}
			return nil
		})
	})
	if err == nil && meta == nil {
		// Treating this as an empty list would make every Job look deleted.
		err = errors.New("the answer is not a list")
	}
	return ptr.Deref(meta, metav1.ListMeta{}), err
}

func readItem[O any, P object[O]](protobuf []byte, visit func(P)) error {
	item := P(new(O))
	if err := item.Unmarshal(protobuf); err != nil {
		return err
	}
	if item.GetObjectMeta().GetName() == "" {
		return errors.New("an object has no name")
	}
	visit(item)
	return nil
}

// readObject reads a single object.
func readObject[O any, P object[O]](body io.Reader) (P, error) {
	item := new(O)
	err := decode(body, func(d *json.Decoder) error { return d.Decode(item) }, func(payload *bufio.Reader) error {
		protobuf, err := io.ReadAll(payload)
		return errors.Join(err, P(item).Unmarshal(protobuf))
	})
	return item, err
}
