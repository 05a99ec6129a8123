package facts

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"pod-cleanup/internal/catalog"
)

// The kinds of owner that the rules know by name.
const (
	PodOwner     catalog.Kind = "Pod"
	JobOwner     catalog.Kind = "Job.batch"
	CronJobOwner catalog.Kind = "CronJob.batch"
)

// Owner is one owner reference.
type Owner struct {
	Kind       catalog.Kind
	Version    string // of its API
	Name       string
	UID        UID
	Controller bool
}

func (o Owner) String() string { return o.Kind.Short() + "/" + o.Name }

// IsJob ignores letter case, because the garbage collector also follows an ownerReference whose kind is in lower case.
func (o Owner) IsJob() bool { return o.Kind.Is(JobOwner) }

// IsFamily reports whether the owner is a pod or a Job. Deleting such an owner also deletes the object.
func (o Owner) IsFamily() bool { return o.IsJob() || o.Kind.Is(PodOwner) }

func ownersOf(references []metav1.OwnerReference) (owners []Owner) {
	for _, o := range references {
		kind := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
		owners = append(owners, Owner{
			Kind:       catalog.Kind(Text(kind.GroupKind().String())),
			Version:    Text(kind.Version),
			Name:       Sanitize(o.Name, validation.DNS1123SubdomainMaxLength),
			UID:        UID(Text(string(o.UID))),
			Controller: o.Controller != nil && *o.Controller,
		})
	}
	return owners
}

// MainOwner returns the controller, or else the first owner, or nil.
func (r *Record) MainOwner() (main *Owner) {
	for i, o := range r.Owners {
		if main == nil || o.Controller {
			main = &r.Owners[i]
		}
	}
	return main
}

// CronJob returns the CronJob that controls the object, and so prunes it, or nil.
func (r *Record) CronJob() *Owner {
	if o := r.MainOwner(); o != nil && o.Controller && o.Kind == CronJobOwner {
		return o
	}
	return nil
}

// FamilyOwners returns the pods and Jobs among the object's owners.
func (r *Record) FamilyOwners() []Owner {
	return slices.DeleteFunc(slices.Clone(r.Owners), func(o Owner) bool { return !o.IsFamily() })
}
