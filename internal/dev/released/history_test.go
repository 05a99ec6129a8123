package released

import (
	"bytes"
	"compress/gzip"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// historyVariable tells a command where storedHistory is.
const historyVariable = "POD_CLEANUP_HISTORY=ops/history"

const historyLines = `{"format":1}
{"run":{"id":"A","time":"DELETED","version":"1.3.0","success":true,"deleted":2,"withOwner":1,"failed":0,"remaining":0}}
{"count":{"date":"DATE","namespace":"shop","went":3,"failed":2}}
{"object":{"time":"DELETED","kind":"Job","namespace":"shop","name":"import","reason":"expired","ttl":"1d",
  "ttlFrom":"jobs.failedTTL","outcome":"failed","finished":"FINISHED","uid":"u1","pods":1,"causes":["failed"]}}
{"object":{"time":"DELETED","kind":"Pod","namespace":"shop","name":"import-p9d","reason":"with-job","uid":"u2",
  "outcome":"failed","finished":"FINISHED","owner":"Job/import","node":"node-4","cause":"OOMKilled","container":"app",
  "image":"localhost/app:1","exitCode":137,"causes":["failed","OOMKilled"]}}
`

// storedHistory is a history in format 1, which records a Job and its pod.
func storedHistory() *corev1.ConfigMap {
	times := strings.NewReplacer(
		"DELETED", recent.UTC().Format(time.RFC3339),
		"DATE", recent.UTC().Format(time.DateOnly),
		"FINISHED", old.UTC().Format(time.RFC3339),
	)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = times.WriteString(packer, historyLines) // A buffer can always be written.
	_ = packer.Close()
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "history"},
		BinaryData: map[string][]byte{"history.jsonl.gz": packed.Bytes()},
	}
}
