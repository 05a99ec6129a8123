package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/kube"
)

const key = "history.jsonl.gz"

// Place is a history's ConfigMap. The zero place is none.
type Place struct{ Namespace, Name string }

// Read returns the history that is stored there.
func (p Place) Read(ctx context.Context, reader *kube.Reader) (*History, error) {
	h, _, err := p.read(ctx, reader)
	return h, err
}

func (p Place) read(ctx context.Context, reader *kube.Reader) (*History, *corev1.ConfigMap, error) {
	stored, err := kube.ConfigMaps.Get(ctx, reader, p.Namespace, p.Name)
	if err != nil {
		return nil, nil, fmt.Errorf("the history %s/%s: %w", p.Namespace, p.Name, err)
	}
	h, err := decode(stored.BinaryData[key])
	if err != nil {
		const problem = "the history %s/%s is left as it is, because %w. To begin anew, remove that ConfigMap's binaryData"
		return nil, nil, fmt.Errorf(problem, p.Namespace, p.Name, err)
	}
	return h, stored, nil
}

// Append adds a run and what it has deleted. Where another run has written meanwhile, it begins again.
func (p Place) Append(ctx context.Context, client *kube.Client, run Run, went *History) error {
	went.Runs = []Run{run}
	for {
		h, stored, err := p.read(ctx, client.Reader)
		if err != nil || slices.ContainsFunc(h.Runs, func(r Run) bool { return r.ID == run.ID }) {
			return err
		}
		h.merge(went, run.Time)
		stored.BinaryData = map[string][]byte{key: h.encode()}
		if err := client.Update(ctx, stored); !errors.Is(err, kube.ErrGone) {
			return err
		}
	}
}
