package memserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"

	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// As on a real server, built-in kinds are in protobuf and custom ones in JSON.

const protobufMagic = "k8s\x00"

// The fields of a list.
const (
	metadataField protowire.Number = 1
	itemField     protowire.Number = 2
)

type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func envelop(payload []byte) ([]byte, error) {
	envelope, err := (&runtime.Unknown{Raw: payload}).Marshal()
	return append([]byte(protobufMagic), envelope...), err
}

func decode(body []byte, into message) error {
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(bytes.TrimPrefix(body, []byte(protobufMagic))); err != nil {
		return err
	}
	return into.Unmarshal(envelope.Raw)
}

func encodeObject(object Object) ([]byte, error) {
	builtIn, isBuiltIn := object.(message)
	if !isBuiltIn {
		return json.Marshal(object)
	}
	payload, err := builtIn.Marshal()
	if err != nil {
		return nil, err
	}
	return envelop(payload)
}

func encodeList(listMeta metav1.ListMeta, objects []Object, metadataOnly bool) ([]byte, error) {
	payload, err := appendField(nil, metadataField, &listMeta)
	for i := 0; i < len(objects) && err == nil; i++ {
		item := objects[i].(message)
		if metadataOnly {
			item = meta.AsPartialObjectMetadata(objects[i])
		}
		payload, err = appendField(payload, itemField, item)
	}
	if err != nil {
		return nil, err
	}
	return envelop(payload)
}

func appendField(payload []byte, number protowire.Number, value message) ([]byte, error) {
	encoded, err := value.Marshal()
	return protowire.AppendBytes(protowire.AppendTag(payload, number, protowire.BytesType), encoded), err
}

// writeError reports whether the error is one that a server can answer with.
func writeError(w http.ResponseWriter, err error) bool {
	failure, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		return false
	}
	status := failure.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(int(status.Code))
	return json.NewEncoder(w).Encode(status) == nil
}
