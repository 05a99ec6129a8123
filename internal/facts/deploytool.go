package facts

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/catalog"
)

// deployTools names each tool that has applied the object, and those among them that have only run it as a hook.
func deployTools(kind Kind, meta *metav1.ObjectMeta) (names, hookOf []string) {
	var asOrdinaryObject []string
	isTest := kind == Pod && onlyTests.MatchString(meta.Annotations[catalog.HelmHook])
	labelled := func(key string) bool { return metav1.HasLabel(*meta, key) && (!isTest || key != catalog.FluxRelease) }
	annotated := func(key string) bool { return metav1.HasAnnotation(*meta, key) && (!isTest || key != catalog.HelmHook) }
	makesHook := func(key string) bool {
		return metav1.HasAnnotation(*meta, key) && !catalog.IsNoHook(meta.Annotations[key])
	}
	for _, tool := range catalog.DeployTools {
		managed := func(entry metav1.ManagedFieldsEntry) bool { return catalog.Matches(tool.Managers, entry.Manager) }
		hasKey := slices.ContainsFunc(tool.Labels, labelled) || slices.ContainsFunc(tool.Annotations, annotated)
		if !hasKey && !slices.ContainsFunc(meta.ManagedFields, managed) {
			continue
		}
		names = append(names, tool.ID())
		if !slices.ContainsFunc(tool.Hooks, makesHook) {
			asOrdinaryObject = append(asOrdinaryObject, tool.ID())
		}
	}
	names = slices.Compact(names)
	for _, name := range names {
		if !slices.Contains(asOrdinaryObject, name) {
			hookOf = append(hookOf, name)
		}
	}
	return names, hookOf
}

// onlyTests matches the hooks that Helm runs only for helm test.
var onlyTests = regexp.MustCompile(`(?i)^[\s,]*(test(-success)?\s*(,[\s,]*|$))+$`)

// madeBy names the field managers that have written the object itself, and not its status.
func madeBy(meta *metav1.ObjectMeta) string {
	var managers []string
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "" && entry.Manager != "kube-controller-manager" {
			managers = append(managers, entry.Manager)
		}
	}
	slices.Sort(managers)
	return Text(strings.Join(slices.Compact(managers), " and "))
}

// appliedBy names the field manager that manages the object by server-side apply. It ignores kubectl, which applies an
// object only when someone runs it.
func appliedBy(meta *metav1.ObjectMeta) string {
	for _, entry := range meta.ManagedFields {
		isKubectl := entry.Manager == "kubectl" || strings.HasPrefix(entry.Manager, "kubectl-")
		if entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" && !isKubectl {
			return Text(entry.Manager)
		}
	}
	return ""
}
