package kube

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // a kubeconfig's auth-provider, as kubectl has them
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Access finds the cluster from kubectl's flags, KUBECONFIG, ~/.kube/config, or the pod's service account.
type Access struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

// Flags returns kubectl's connection flags. Only the common ones are shown in the help.
func (a *Access) Flags() *pflag.FlagSet {
	flags, names := pflag.NewFlagSet("cluster", pflag.ContinueOnError), clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.Namespace.LongName = "" // We have our own --namespace, which can be repeated.
	clientcmd.BindOverrideFlags(&a.overrides, flags, names)
	flags.VisitAll(func(f *pflag.Flag) {
		f.Hidden = f.Name != clientcmd.FlagContext && f.Name != clientcmd.FlagImpersonate
	})
	flags.StringVar(&a.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "The kubeconfig file to use")
	return flags
}

func (a *Access) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = a.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &a.overrides)
}

// Contexts returns the current context, which is empty in a pod, and all the contexts in the kubeconfig.
func (a *Access) Contexts() (current string, all []string) {
	file, _ := a.loader().RawConfig() // Config reports an invalid kubeconfig.
	return cmp.Or(a.overrides.CurrentContext, file.CurrentContext), slices.Sorted(maps.Keys(file.Contexts))
}

// Namespace returns the namespace of the context or of the pod, or else "default".
func (a *Access) Namespace() string {
	namespace, _, _ := a.loader().Namespace() // Config reports an invalid kubeconfig.
	return cmp.Or(namespace, "default")
}

// Server is the API server's host and port. It is empty if no cluster is configured.
func (a *Access) Server() string {
	config, err := a.Config()
	if err != nil {
		return ""
	}
	address, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return ""
	}
	return address.Host
}

// InPod reports whether neither a kubeconfig nor --server names a cluster. client-go then uses the pod's service
// account.
func (a *Access) InPod() bool {
	file, _ := a.loader().RawConfig() // Config reports an invalid kubeconfig.
	return len(file.Clusters) == 0 && a.overrides.ClusterInfo.Server == ""
}

// Config finds the cluster as kubectl does.
func (a *Access) Config() (*rest.Config, error) {
	config, err := a.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set KUBECONFIG, " +
			"create ~/.kube/config, or run in a pod with a service account")
	}
	if err != nil {
		return nil, fmt.Errorf("load kubeconfig: %w", err)
	}
	if as := a.overrides.AuthInfo; as.Impersonate != "" { // client-go ignores --as in a pod, and without TLS.
		config.Impersonate.UserName = as.Impersonate
		config.Impersonate.UID = as.ImpersonateUID
		config.Impersonate.Groups = as.ImpersonateGroups
	}
	return config, nil
}
