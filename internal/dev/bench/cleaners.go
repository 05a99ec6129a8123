package main

import (
	"context"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"pod-cleanup/internal/dev/testcluster"
)

// goMemLimit is what the chart sets at its default memory limit.
const goMemLimit = "GOMEMLIMIT=75MiB"

type cleaner struct {
	name  string
	clean func(context.Context, trial) (usage, error)
}

func (b bench) podCleanup(name string, env ...string) cleaner {
	return cleaner{name, func(ctx context.Context, t trial) (usage, error) {
		cmd := testcluster.Command(ctx, t.user.Kubeconfig, append(env, "CLEANUP_DRY_RUN=false", goMemLimit), b.binary)
		cmd.Stdout = io.Discard // through a pipe, as in a pod
		return watch(cmd)
	}}
}

func kubectl(flags ...string) cleaner {
	return cleaner{strings.TrimSpace("kubectl delete " + strings.Join(flags, " ")), func(ctx context.Context, t trial) (usage, error) {
		args := append([]string{"delete", "pods", "--all-namespaces", "--field-selector=status.phase=Failed"}, flags...)
		return watch(testcluster.Command(ctx, t.user.Kubeconfig, nil, testcluster.Program("kubectl"), args...))
	}}
}

// floor knows the names already, and reads no answer.
var floor = cleaner{"the floor: 16 parallel DELETEs", func(ctx context.Context, t trial) (usage, error) {
	config := rest.CopyConfig(t.user.Config)
	config.QPS, config.ContentType = -1, runtime.ContentTypeProtobuf
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return usage{}, err
	}
	client, resource := clients.CoreV1().RESTClient(), "pods"
	if t.kind == jobKind {
		client, resource = clients.BatchV1().RESTClient(), "jobs"
	}
	return usage{}, testcluster.InParallel(ctx, t.size, func(i int) error {
		options := &metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)} // not shared, since encoding writes to it
		return client.Delete().Namespace(t.namespace(i)).Resource(resource).Name(objectName(i)).Body(options).Do(ctx).Error()
	})
}}

// ttlController only starts the controller. The workload then waits for its quota.
var ttlController = cleaner{"Kubernetes' TTL controller", func(_ context.Context, t trial) (usage, error) {
	return usage{}, t.StartControllers([]string{"ttl-after-finished-controller"}, ownCredentials)
}}
