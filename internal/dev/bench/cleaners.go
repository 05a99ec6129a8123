package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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

func (b bench) podCleanup(name string, settings []string, args ...string) cleaner {
	return cleaner{name, func(ctx context.Context, t trial) (usage, error) {
		env := slices.Concat(settings, []string{"CLEANUP_DRY_RUN=false", goMemLimit, "TMPDIR=" + b.spoolDir})
		cmd := testcluster.Command(ctx, t.user.Kubeconfig, env, b.binary, args...)
		log := &logScanner{}
		cmd.Stdout, cmd.Stderr = log, log // through a pipe, as in a pod
		used, err := watch(cmd)
		if err != nil {
			return used, fmt.Errorf("%w: %s", err, log.last)
		}
		used.fileBytes = log.fileBytes
		return used, nil
	}}
}

// deleteCommand has no flag for its rate.
func (b bench) deleteCommand(kind string) cleaner {
	return b.podCleanup("pod-cleanup delete", nil, "delete", kind, "--all", "-A", "--yes")
}

var fileRecord = regexp.MustCompile(`using a file objects=\d+ bytes=(\d+)\n`)

// logScanner keeps only the end of a log, and the size of the temporary file.
type logScanner struct {
	last      []byte
	fileBytes int
}

func (s *logScanner) Write(text []byte) (int, error) {
	s.last = append(s.last, text...) // the record may be split between two writes
	if match := fileRecord.FindSubmatch(s.last); match != nil {
		s.fileBytes, _ = strconv.Atoi(string(match[1]))
	}
	s.last = slices.Delete(s.last, 0, max(len(s.last)-1000, 0))
	return len(text), nil
}

func typedClients(t trial) (*kubernetes.Clientset, error) {
	config := rest.CopyConfig(t.user.Config)
	config.QPS, config.ContentType, config.DisableCompression = -1, runtime.ContentTypeProtobuf, true
	return kubernetes.NewForConfig(config)
}

// bareList pages through all pods with client-go, and does nothing with them.
var bareList = cleaner{"a bare paged list", func(ctx context.Context, t trial) (usage, error) {
	clients, err := typedClients(t)
	if err != nil {
		return usage{}, err
	}
	options := metav1.ListOptions{Limit: 250}
	for {
		page, err := clients.CoreV1().Pods("").List(ctx, options)
		if err != nil || page.Continue == "" {
			return usage{}, err
		}
		options.Continue = page.Continue
	}
}}

func kubectl(flags ...string) cleaner {
	title := strings.TrimSpace("kubectl delete " + strings.Join(flags, " "))
	return cleaner{title, func(ctx context.Context, t trial) (usage, error) {
		args := []string{"delete", "pods", "--all-namespaces", "--field-selector=status.phase=Failed"}
		if t.kind == jobKind {
			args = []string{"delete", "jobs", "--all-namespaces", "--field-selector=status.successful=1"}
		}
		args = append(args, flags...)
		return watch(testcluster.Command(ctx, t.user.Kubeconfig, nil, testcluster.Program("kubectl"), args...))
	}}
}

// kubectlList is the one read that a CronJob of twenty lines makes.
var kubectlList = cleaner{"kubectl's one list", func(ctx context.Context, t trial) (usage, error) {
	args := []string{"get", "pods", "--all-namespaces", "--field-selector=status.phase=Failed", "--output=name"}
	return watch(testcluster.Command(ctx, t.user.Kubeconfig, nil, testcluster.Program("kubectl"), args...))
}}

// floor knows the names already, and reads no answer.
var floor = cleaner{"the floor: 16 parallel DELETEs", func(ctx context.Context, t trial) (usage, error) {
	clients, err := typedClients(t)
	if err != nil {
		return usage{}, err
	}
	client, resource := clients.CoreV1().RESTClient(), "pods"
	if t.kind == jobKind {
		client, resource = clients.BatchV1().RESTClient(), "jobs"
	}
	return usage{}, testcluster.InParallel(ctx, t.size, func(i int) error {
		// The options are not shared, since encoding writes to them.
		options := &metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
		return client.Delete().Namespace(t.namespace(i)).Resource(resource).Name(objectName(i)).Body(options).Do(ctx).Error()
	})
}}

// ttlController only starts the controller. The workload then waits for its quota.
var ttlController = cleaner{"Kubernetes' TTL controller", func(_ context.Context, t trial) (usage, error) {
	return usage{}, t.StartControllers([]string{"ttl-after-finished-controller"}, ownCredentials)
}}
