package facts

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

// Quota is one limit that finished objects count against.
type Quota struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Resource  string `json:"resource"`
	Kind      Kind   `json:"-"`
	Used      int    `json:"used"`
	Hard      int    `json:"hard"`
}

// Finished pods don't count against a quota on plain pods.
var countedAs = [...]corev1.ResourceName{Job: "count/jobs.batch", Pod: "count/pods"}

// Quotas returns the limits that a ResourceQuota puts on the numbers of pods and of Jobs.
func Quotas(quota *corev1.ResourceQuota) (limits []Quota) {
	selector := quota.Spec.ScopeSelector
	scoped := len(quota.Spec.Scopes) > 0 || (selector != nil && len(selector.MatchExpressions) > 0)
	for kind, resource := range countedAs {
		hard, limited := quota.Spec.Hard[resource]
		// A quota with scopes counts only pods and PersistentVolumeClaims, whatever else it names.
		if !limited || (scoped && Kind(kind) == Job) {
			continue
		}
		used := quota.Status.Used[resource]
		limits = append(limits, Quota{
			Namespace: quota.Namespace,
			Name:      quota.Name,
			Resource:  string(resource),
			Kind:      Kind(kind),
			Used:      int(min(used.Value(), math.MaxInt32)),
			Hard:      int(min(hard.Value(), math.MaxInt32)),
		})
	}
	return limits
}
