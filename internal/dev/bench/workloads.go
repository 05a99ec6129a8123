package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
)

// ownCredentials gives each controller its own rate limit, as on a real cluster.
const ownCredentials = "--use-service-account-credentials"

var (
	podKind = corev1.SchemeGroupVersion.WithKind("Pod")
	jobKind = batchv1.SchemeGroupVersion.WithKind("Job")
)

type workload struct {
	name             string
	kind             schema.GroupVersionKind
	size, namespaces int
	staying          int // how many of them must be left
	fill             func(context.Context, trial) error
	await            func(context.Context, trial) error // what else belongs to the measured time
}

func (w workload) namespace(i int) string { return fmt.Sprint("team-", i%w.namespaces) }

func objectName(i int) string { return fmt.Sprintf("checkout-service-7d9c8b6f54-%06d", i) }

func uid(series, i int) types.UID {
	// Real ones are random, which matters to the size of the temporary file.
	random := rand.NewPCG(uint64(series), uint64(i))
	a, b := random.Uint64(), random.Uint64()
	return types.UID(fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1)))
}

// podWorkload is evicted pods. No two have the same message, which is the hard case for memory.
func podWorkload(name string, size, padding int) workload {
	w := workload{name: name, kind: podKind, size: size, namespaces: 20}
	w.fill = func(ctx context.Context, t trial) error {
		owner := f.ReplicaSet("", "checkout-service-7d9c8b6f54")
		owner.UID = uid(0, 0)
		model := ordinaryPod(f.Evicted, padding, f.OwnedBy(owner))
		return t.multiply(ctx, podKind, model, func(i int) client.Object {
			pod := model.DeepCopy()
			pod.UID = uid(1, i)
			evict(pod, i)
			return pod
		})
	}
	return w
}

// usualWorkload is what most runs meet: running pods in 100 namespaces, and some finished ones in ten of those.
func usualWorkload(finished int) workload {
	const running = 20_000
	name := fmt.Sprintf("20,000 running and %d finished pods", finished)
	w := workload{name: name, kind: podKind, size: running + finished, namespaces: 100, staying: running}
	w.fill = func(ctx context.Context, t trial) error {
		model := ordinaryPod(f.Evicted, 0)
		return t.multiply(ctx, podKind, model, func(i int) client.Object {
			pod := model.DeepCopy()
			pod.UID = uid(1, i)
			if isFinished := i%w.namespaces < 10 && i/w.namespaces < finished/10; !isFinished {
				pod.Status = corev1.PodStatus{Phase: corev1.PodRunning}
			}
			return pod
		})
	}
	return w
}

func evict(pod *corev1.Pod, i int) {
	pod.Spec.NodeName = fmt.Sprintf("gke-production-spot-pool-5f2a9c1e-%04d", i%1000)
	pod.Status.Message = fmt.Sprintf("The node was low on resource: memory. Threshold quantity: 100Mi, available: %dKi. "+
		"Container app was using 2048000Ki, request is 256Mi, has larger consumption of memory.", i)
}

// jobWorkload is expired Jobs, each with its pod, that fill their quota. It ends when the quota says that it is free.
func jobWorkload(name string, size int) workload {
	const count = corev1.ResourceName("count/jobs.batch")
	w := workload{name: name, kind: jobKind, size: size, namespaces: 1}
	key := client.ObjectKey{Namespace: w.namespace(0), Name: "jobs"}
	awaitUsed := func(ctx context.Context, t trial, n int) error {
		return testcluster.Await(ctx, time.Hour, func() (bool, error) {
			var quota corev1.ResourceQuota
			err := t.Get(ctx, key, &quota)
			used, counted := quota.Status.Used[count]
			return counted && used.Value() == int64(n), err
		})
	}
	w.await = func(ctx context.Context, t trial) error { return awaitUsed(ctx, t, 0) }
	w.fill = func(ctx context.Context, t trial) error {
		job, pod := f.Job("", "", f.WithTTL(f.Complete, time.Minute), f.Ago(f.Day)), ordinaryPod(f.Completed, 0)
		job.Spec.Template.Spec.Containers = pod.DeepCopy().Spec.Containers
		job.Spec.Template.Spec.Volumes = pod.DeepCopy().Spec.Volumes
		nthJob := func(i int) *batchv1.Job {
			clone := job.DeepCopy()
			clone.Name, clone.UID = objectName(i), uid(2, i)
			clone.Labels = map[string]string{
				batchv1.ControllerUidLabel: string(clone.UID), "controller-uid": string(clone.UID),
				batchv1.JobNameLabel: clone.Name, "job-name": clone.Name,
			}
			clone.Spec.Template.Labels = clone.Labels
			clone.Spec.Selector.MatchLabels[batchv1.ControllerUidLabel] = string(clone.UID)
			return clone
		}
		if err := t.multiply(ctx, jobKind, job, func(i int) client.Object { return nthJob(i) }); err != nil {
			return err
		}
		if err := t.multiply(ctx, podKind, pod, func(i int) client.Object {
			clone := pod.DeepCopy()
			clone.UID = uid(1, i)
			f.OwnedBy(nthJob(i))(&clone.ObjectMeta)
			f.Labelled(batchv1.ControllerUidLabel, string(uid(2, i)))(&clone.ObjectMeta)
			return clone
		}); err != nil {
			return err
		}
		if err := t.Add(ctx, &corev1.ResourceQuota{
			ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
			Spec: corev1.ResourceQuotaSpec{
				Hard: corev1.ResourceList{count: *resource.NewQuantity(int64(size), resource.DecimalSI)},
			},
		}); err != nil {
			return err
		}
		if err := t.StartControllers([]string{"garbagecollector", "resourcequota"}, ownCredentials); err != nil {
			return err
		}
		defer time.Sleep(settle)
		return awaitUsed(ctx, t, size)
	}
	return w
}

// ordinaryPod has the labels, variables, volumes and conditions of a Deployment's pod: about 4 KB as stored.
func ordinaryPod(shape f.PodShape, padding int, edits ...f.Edit) *corev1.Pod {
	pod := f.Pod("", "", shape, f.Ago(2*f.Day), edits...)
	app := &pod.Spec.Containers[0]
	for _, key := range []string{"name", "instance", "version", "component", "part-of"} {
		f.Labelled("app.kubernetes.io/"+key, "checkout-service")(&pod.ObjectMeta)
	}
	for i := range 12 {
		app.Env = append(app.Env, corev1.EnvVar{
			Name: fmt.Sprint("CHECKOUT_SETTING_", i), Value: "https://payments.example.com/v2/charge",
		})
	}
	app.Env = append(app.Env, corev1.EnvVar{Name: "PADDING", Value: strings.Repeat("x", padding)})
	app.Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("100m"), "memory": resource.MustParse("256Mi")}
	for _, name := range []string{"config", "secrets", "cache"} {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name})
		app.VolumeMounts = append(app.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/var/run/" + name})
	}
	for _, kind := range []corev1.PodConditionType{
		corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReadyToStartContainers,
	} {
		condition := pod.Status.Conditions[0]
		condition.Type = kind
		pod.Status.Conditions = append(pod.Status.Conditions, condition)
	}
	return pod
}

// ownerWorkload is the pods of finished workflows, each with an owner of its own that has that many bytes of nodes
// in its status.
func ownerWorkload(name string, size, bytes int) workload {
	w := workload{name: name, kind: podKind, size: size, namespaces: 20}
	node := `"step-00000000": {"phase": "Succeeded", "message": "` + strings.Repeat("x", 945) + `"}`
	var nodes []string
	for i := range bytes / len(node) {
		nodes = append(nodes, strings.Replace(node, "00000000", fmt.Sprintf("%08d", i), 1))
	}
	status := `{"nodes": {` + strings.Join(nodes, ",") + `},` + f.Argo.Ended[1:]
	w.fill = func(ctx context.Context, t trial) error {
		if err := errors.Join(t.AddKinds(f.Argo.GroupVersionKind), t.addNamespaces(ctx)); err != nil {
			return err
		}
		owners := make([]metav1.ObjectMeta, size)
		if err := testcluster.InParallel(ctx, size, func(i int) error {
			owner := f.Argo.Owner(w.namespace(i), objectName(i), status, f.Ago(2*f.Day))
			err := t.Create(ctx, owner)
			f.DependentOf(owner)(&owners[i])
			return err
		}); err != nil {
			return err
		}
		model := ordinaryPod(f.Crashed, 0)
		return t.multiply(ctx, podKind, model, func(i int) client.Object {
			pod := model.DeepCopy()
			pod.UID, pod.OwnerReferences = uid(1, i), owners[i].OwnerReferences
			return pod
		})
	}
	return w
}
