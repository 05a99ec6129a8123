package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/invocation"
)

const (
	historyKey   = "history.jsonl.gz"
	historyLimit = 512 << 10
	withHistory  = invocation.HistoryVariable + "=pod-cleanup/history"
)

// fullHistory is a ConfigMap that already has all the records that fit, which is the hard case for memory.
type fullHistory struct {
	written atomic.Int64 // the size of the last update
}

func (*fullHistory) get(w http.ResponseWriter, _ *http.Request) {
	// Neither a buffer nor these types can fail, and an error of w is a client that has left.
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = fmt.Fprintln(packer, `{"format":1}`)
	for i := range 10_000 {
		_ = json.NewEncoder(packer).Encode(map[string]history.Object{"object": {
			Time: time.Now(), Kind: "Pod", Namespace: fmt.Sprint("team-", i%100), Name: fmt.Sprint("earlier-", i),
			UID: string(uid(3, i)), Reason: "expired", Outcome: "failed", Cause: "OOMKilled", Node: fmt.Sprint("node-", i%50),
		}})
	}
	_ = packer.Close()
	stored := corev1.ConfigMap{BinaryData: map[string][]byte{historyKey: packed.Bytes()}}
	stored.Namespace, stored.Name = "pod-cleanup", "history"
	_ = json.NewEncoder(w).Encode(stored)
}

func (h *fullHistory) update(w http.ResponseWriter, r *http.Request) {
	var stored corev1.ConfigMap
	if err := json.NewDecoder(r.Body).Decode(&stored); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	h.written.Store(int64(len(stored.BinaryData[historyKey])))
}
