//go:build cluster && monitoring

package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// StartPushgateway returns its address, and a function that scrapes it.
func (w *World) StartPushgateway() (gateway *url.URL, scrape func() string) {
	gateway = w.serve("prometheus-pushgateway", "--persistence.file=")
	return gateway, func() string { return Get(gateway.String() + "/metrics") }
}

// StartKubeStateMetrics returns the address of one that reports the CronJobs of the world's first namespace.
func (w *World) StartKubeStateMetrics() *url.URL {
	program, err := exec.LookPath(cmp.Or(os.Getenv("KUBE_STATE_METRICS"), "kube-state-metrics"))
	if err != nil {
		require(w.T, "kube-state-metrics, on PATH or in KUBE_STATE_METRICS: make monitoring builds it")
	}
	address := w.freeAddress()
	Check(w.T, w.Spawn(program, "--kubeconfig="+w.Kubeconfig, "--resources=cronjobs", "--namespaces="+w.NS,
		"--host="+address.Hostname(), "--port="+address.Port(), "--telemetry-host=127.0.0.1", "--telemetry-port=0"))
	Await(w.T, "kube-state-metrics answers", func() bool { return Get(address.String()+"/healthz") != "" })
	return address
}

// StartPrometheus returns the address of one that scrapes the target and evaluates the rules every second.
func (w *World) StartPrometheus(target *url.URL, ruleFiles ...string) *url.URL {
	config := WriteFile(w.T, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%s]
scrape_configs: [{job_name: target, honor_labels: true, static_configs: [{targets: [%q]}]}]
`, strings.Join(ruleFiles, ", "), target.Host))
	return w.serve("prometheus", "--config.file="+config, "--storage.tsdb.path="+w.Dir+"/"+w.Prefix+"samples")
}

func (w *World) serve(name string, args ...string) *url.URL {
	program := Need(w.T, name)
	address := w.freeAddress()
	Check(w.T, w.Spawn(program, append(args, "--web.listen-address="+address.Host)...))
	Await(w.T, name+" answers", func() bool { return Get(address.String()+"/-/ready") != "" })
	return address
}

func (w *World) freeAddress() *url.URL {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(w.T, err)
	Check(w.T, listener.Close())
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

// Get returns the body of a good answer, and otherwise nothing.
func Get(address string) string {
	response, err := http.Get(address)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}
