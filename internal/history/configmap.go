package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/kube"
)

const dataKey = "history.jsonl.gz"

// ConfigMap identifies the ConfigMap that stores a history. The zero value means that there is no history.
type ConfigMap struct{ Namespace, Name string }

// Read returns the history that is stored in the ConfigMap.
func (p ConfigMap) Read(ctx context.Context, reader *kube.Reader) (*History, error) {
	h, _, err := p.read(ctx, reader)
	return h, err
}

func (p ConfigMap) read(ctx context.Context, reader *kube.Reader) (*History, *corev1.ConfigMap, error) {
	stored, err := kube.ConfigMaps.Get(ctx, reader, p.Namespace, p.Name)
	if kube.IsNotFoundOrConflict(err) {
		const problem = "the history's ConfigMap is missing. To create it again, upgrade or sync the release, " +
			"or run: kubectl create configmap %s -n %s"
		return nil, nil, fmt.Errorf(problem, p.Name, p.Namespace)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the history %s/%s: %w", p.Namespace, p.Name, err)
	}
	h, err := decode(stored.BinaryData[dataKey])
	if err != nil {
		const problem = "the history %s/%s is left as it is, because %w. To reset it, remove that ConfigMap's binaryData"
		return nil, nil, fmt.Errorf(problem, p.Namespace, p.Name, err)
	}
	if h.Began.IsZero() {
		h.inferCoverage()
	}
	return h, stored, nil
}

// retryPause is the wait before Append tries again, after a request has used up its own retries.
const retryPause = 2 * time.Second

// Append adds a run and its deletions to the history. It retries after conflicts and outages until ctx is done.
func (p ConfigMap) Append(ctx context.Context, client *kube.Client, run Run, deleted *History) error {
	deleted.Runs = []Run{run}
	for {
		err := p.tryAppend(ctx, client, run, deleted)
		switch {
		case kube.IsNotFoundOrConflict(err): // Another run has written meanwhile.
		case !kube.IsTemporary(err) || ctx.Err() != nil:
			return err
		default:
			select {
			case <-ctx.Done():
				return err
			case <-time.After(retryPause):
			}
		}
	}
}

func (p ConfigMap) tryAppend(ctx context.Context, client *kube.Client, run Run, deleted *History) error {
	h, stored, err := p.read(ctx, client.Reader)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(h.Runs, func(r Run) bool { return r.ID == run.ID }) {
		return nil // An earlier attempt succeeded, although its response was lost.
	}
	h.merge(deleted, run.Time)
	stored.BinaryData = map[string][]byte{dataKey: h.encodeToFit(run.Time)}
	return client.Update(ctx, stored)
}
