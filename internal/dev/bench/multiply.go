package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
)

const (
	// batch objects of 60 KB fit into one etcd request.
	batch = 16
	// settle lets a server finish with what it has just been given.
	settle = 3 * time.Second
)

// multiply fills the cluster. The model goes through the API server, to get its defaults and managed
// fields. Its copies go straight into etcd, which takes seconds where the API would take minutes.
func (t trial) multiply(ctx context.Context, kind schema.GroupVersionKind, model client.Object, clone func(i int) client.Object) error {
	for i := range t.namespaces {
		if err := client.IgnoreAlreadyExists(t.Create(ctx, f.Namespace(t.namespace(i)))); err != nil {
			return err
		}
	}
	model.SetNamespace(t.namespace(0))
	model.SetName(objectName(0))
	if err := t.Add(ctx, model); err != nil {
		return err
	}
	model.SetResourceVersion("")
	model.GetObjectKind().SetGroupVersionKind(kind)

	type put struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	for first := 0; first < t.size; first += batch {
		var puts []map[string]put
		for i := first; i < min(first+batch, t.size); i++ {
			object := clone(i)
			object.SetNamespace(t.namespace(i))
			object.SetName(objectName(i))
			value, err := runtime.Encode(protobuf.NewSerializer(nil, nil), object)
			if err != nil {
				return err
			}
			key := fmt.Sprintf("/registry/%ss/%s/%s", strings.ToLower(kind.Kind), t.namespace(i), objectName(i))
			puts = append(puts, map[string]put{"requestPut": {[]byte(key), value}})
		}
		body, err := json.Marshal(map[string][]map[string]put{"success": puts})
		if err != nil {
			return err
		}
		if err := post(ctx, t.EtcdURL()+"/v3/kv/txn", body); err != nil {
			return err
		}
	}

	defer time.Sleep(settle)
	last := &metav1.PartialObjectMetadata{}
	last.SetGroupVersionKind(kind)
	key, fromCache := client.ObjectKey{Namespace: t.namespace(t.size - 1), Name: objectName(t.size - 1)}, &metav1.GetOptions{ResourceVersion: "0"}
	if err := testcluster.Await(ctx, 5*time.Minute, func() (bool, error) {
		return t.Get(ctx, key, last, &client.GetOptions{Raw: fromCache}) == nil, nil
	}); err != nil {
		return err
	}
	// etcd checks nothing, and a controller can't remove a finalizer from a copy that is invalid.
	return t.Patch(ctx, last, client.RawPatch(types.MergePatchType, []byte("{}")), client.DryRunAll)
}

func post(ctx context.Context, url string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer bytes.Buffer
	if _, err := answer.ReadFrom(response.Body); err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("etcd: %s", &answer)
}
