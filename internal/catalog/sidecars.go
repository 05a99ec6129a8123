package catalog

import "strings"

// Sidecar describes a container from which we can tell that a pod's work has finished, although the pod
// is still running.
type Sidecar struct {
	Containers []string // A name that ends in * is a prefix.
	// DoesTheWork is true if this is the main container instead. Once it has finished, all the others are sidecars.
	DoesTheWork bool
	Fix         string
}

// Matches reports whether a name equals one of the patterns. A pattern that ends in * matches by prefix.
func Matches(patterns []string, name string) bool {
	for _, pattern := range patterns {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		if name == pattern || (isPrefix && strings.HasPrefix(name, prefix)) {
			return true
		}
	}
	return false
}

// FindSidecar returns the row of a container, or nil.
func FindSidecar(container string) *Sidecar {
	for i := range Sidecars {
		if Matches(Sidecars[i].Containers, container) {
			return &Sidecars[i]
		}
	}
	return nil
}

// Sidecars lists the containers that we know by name.
var Sidecars = []Sidecar{{
	Containers: values("istio-proxy"),
	Fix:        "Make it a native sidecar, with the annotation sidecar.istio.io/nativeSidecar.",
	// Read in istio/istio at 86c9f01fd73: DetectNativeSidecar.
}, {
	Containers: values("linkerd-proxy"),
	Fix:        "Make it a native sidecar, with Linkerd's value proxy.nativeSidecar.",
	// Read in linkerd/linkerd2 at b24cd4059: pkg/k8s/labels.go.
}, {
	Containers: values("consul-dataplane", "consul-dataplane-*"),
	Fix:        "Make it a native sidecar, with consul.hashicorp.com/enable-consul-dataplane-as-sidecar.",
	// Read in hashicorp/consul-k8s at a507b1d1e: consulDataplaneSidecar.
}, {
	Containers: values("kuma-sidecar"),
	Fix:        "Upgrade Kuma, or set its experimental.sidecarContainers, to make it a native sidecar.",
	// Read in kumahq/kuma at 348b6528bc: injectKuma.
}, {
	Containers: values("daprd"),
	Fix:        "Make it a native sidecar, with the annotation dapr.io/enable-native-sidecar.",
	// Read in dapr/dapr at d8450742ce: GetPatch.
}, {
	Containers: values("vault-agent"),
	Fix:        "Leave it out, with the annotation vault.hashicorp.com/agent-pre-populate-only.",
	// Read in hashicorp/vault-k8s at fbc5b1f: ContainerSidecar.
}, {
	Containers: values("cloud-sql-proxy", "cloudsql-proxy", "csql-*"),
	Fix:        "Make the sidecar an init container with restartPolicy: Always.",
	// Read in GoogleCloudPlatform/cloud-sql-proxy-operator at 968e712: ContainerName.
}, {
	Containers: values("airflow-xcom-sidecar"),
	Fix: "Airflow has not fetched the task's result. Delete the pod once its task has ended: before that, a " +
		"retry runs it again.",
	// Read in apache/airflow at 02a20107: extract_xcom_kill.
}, {
	Containers:  values("jnlp"),
	DoesTheWork: true,
	Fix: "Jenkins has lost or kept this agent. Delete the pod, and turn on garbageCollection in the Kubernetes" +
		" cloud's settings.",
	// Read in jenkinsci/kubernetes-plugin at a82d78a0: garbageCollect.
}}

// HandWritten lists common names for a proxy that users configure themselves, so there is no project to cite.
var HandWritten = values("envoy", "envoy-sidecar")
