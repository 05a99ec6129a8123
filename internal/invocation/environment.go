package invocation

import "pod-cleanup/internal/config"

// The chart sets these environment variables to NAMESPACE/NAME. They are not settings, so an older image ignores them.
const (
	// HistoryVariable names the ConfigMap that holds the history.
	HistoryVariable = "POD_CLEANUP_HISTORY"
	// ReleaseVariable tells the pod of helm test the CronJob whose settings it has.
	ReleaseVariable = "POD_CLEANUP_RELEASE"
)

// Environment has the inputs of a command other than its command line and the releases.
type Environment struct {
	// Settings has the CLEANUP_ environment variables.
	Settings config.Values
	// HistoryConfigMap and Release are the values of HistoryVariable and ReleaseVariable.
	HistoryConfigMap, Release string

	// Kubeconfig is the environment variable KUBECONFIG.
	Kubeconfig string
	// Context is the kubeconfig's context after --context, and is empty if there is none.
	Context string
	// Namespace is the namespace of that context, or of the pod.
	Namespace string
	// Server is the host and port of the API server.
	Server string
	// InPod is true if the command connects with its pod's service account.
	InPod bool
	// CanAsk is true if there is a terminal on which to ask a question.
	CanAsk bool
}

// Cluster names the cluster that a command uses.
type Cluster struct {
	// Kind is context, cluster or server.
	Kind, Name string
}

func (c Cluster) String() string { return "the " + c.Kind + " " + c.Name }

// clusterOf does not use the context's name if a flag sends the command to another cluster.
func clusterOf(line CommandLine, env Environment) Cluster {
	switch {
	case line.accessFlag("server") != "":
		return Cluster{"server", env.Server}
	case line.accessFlag("cluster") != "":
		return Cluster{"cluster", line.accessFlag("cluster")}
	case env.Context != "":
		return Cluster{"context", env.Context}
	}
	return Cluster{"server", env.Server}
}
