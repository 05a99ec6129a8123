package testcluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Add creates an object, and then writes a Pod's or Job's status as a kubelet or controller would.
func (c *Cluster) Add(ctx context.Context, object client.Object) error {
	var restore func()
	switch o := object.(type) {
	case *corev1.Pod:
		if status := *o.Status.DeepCopy(); status.Phase != "" {
			restore = func() { status.QOSClass = o.Status.QOSClass; o.Status = status }
		}
	case *batchv1.Job:
		if status := *o.Status.DeepCopy(); status.StartTime != nil {
			restore = func() { o.Status = status }
		}
	}
	err := c.Create(ctx, object)
	if err == nil && restore != nil {
		restore()
		err = c.Status().Update(ctx, object)
	}
	if err != nil {
		return fmt.Errorf("add %s/%s: %w", object.GetNamespace(), object.GetName(), err)
	}
	return nil
}

// InParallel calls do with each number below n, 16 at a time.
func InParallel(ctx context.Context, n int, do func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Names lists a namespace's Jobs and Pods as Kind/name, in order.
func (c *Cluster) Names(ctx context.Context, namespace string) (names []string, err error) {
	var jobs batchv1.JobList
	var pods corev1.PodList
	for _, list := range []client.ObjectList{&jobs, &pods} {
		if err := c.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	for i := range jobs.Items {
		names = append(names, "Job/"+jobs.Items[i].Name)
	}
	for i := range pods.Items {
		names = append(names, "Pod/"+pods.Items[i].Name)
	}
	slices.Sort(names)
	return names, nil
}

// Await polls until the condition is true, returns an error, or times out.
func Await(ctx context.Context, patience time.Duration, condition func() (bool, error)) error {
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true,
		func(context.Context) (bool, error) { return condition() })
}

// AddKinds defines custom resources that accept any spec and status.
func (c *Cluster) AddKinds(kinds ...schema.GroupVersionKind) error {
	var definitions []*apiextensionsv1.CustomResourceDefinition
	for _, kind := range kinds {
		plural := strings.ToLower(kind.Kind) + "s"
		definitions = append(definitions, &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{
				Name:        plural + "." + kind.Group,
				Annotations: map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved"}, // for groups under k8s.io
			},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: kind.Group, Scope: apiextensionsv1.NamespaceScoped,
				Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: plural},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
					Name: kind.Version, Served: true, Storage: true,
					Schema: &apiextensionsv1.CustomResourceValidation{
						OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
					},
				}},
			},
		})
	}
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{CRDs: definitions, MaxTime: time.Minute})
	return err
}
