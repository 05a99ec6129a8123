package report

import (
	"context"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/push"
	"github.com/prometheus/common/expfmt"
)

const (
	pushAttempts = 3
	pushPause    = 500 * time.Millisecond
	// A run that has been told to stop must still exit within its pod's grace period.
	pushTimeout = 8 * time.Second
)

// Push replaces the job's metrics at a Pushgateway with the summary.
func (s Summary) Push(gateway url.URL, job string) (err error) {
	// The pusher's errors include its URL, so the credentials are passed separately.
	user := gateway.User
	gateway.User = nil
	pusher := push.New(gateway.String(), job).Collector(prometheus.CollectorFunc(s.collect))
	// The default is protobuf, which VictoriaMetrics is reported to accept and then drop.
	pusher.Format(expfmt.NewFormat(expfmt.TypeTextPlain))
	if user != nil {
		password, _ := user.Password()
		pusher.BasicAuth(user.Username(), password)
	}
	ctx, cancel := context.WithTimeout(context.Background(), pushTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err = pusher.PushContext(ctx)
		mayRetry := attempt < pushAttempts && ctx.Err() == nil
		if err == nil || !mayRetry {
			return err
		}
		time.Sleep(pushPause)
	}
}

func (s Summary) collect(metrics chan<- prometheus.Metric) {
	gauge := func(name, help string, labels ...string) func(float64, ...string) {
		desc := prometheus.NewDesc("pod_cleanup_last_run_"+name, help, labels, nil)
		return func(value float64, labels ...string) {
			metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
		}
	}
	deleted := gauge("deleted", "Objects that the last run deleted.", "namespace", "kind", "outcome")
	for key, n := range s.Deleted {
		deleted(float64(n), key.Namespace, key.Kind, key.Outcome)
	}
	kept := gauge("kept", "Objects that the last run kept.", "kind", "reason")
	for key, n := range s.Kept {
		kept(float64(n), key.Kind.String(), string(key.Reason))
	}
	left := gauge("left", "Finished objects that were still there after the last run.", "namespace")
	for namespace, n := range s.Left {
		left(float64(n), namespace)
	}
	gauge("failed", "Deletions that failed permanently in the last run.")(float64(s.Failed))
	gauge("remaining", "Objects that were due, but left for the next run.")(float64(s.Remaining))
	gauge("unjudged", "Objects that the last run had no time or room to look at.")(float64(s.Unevaluated))
	gauge("duration_seconds", "How long the last run took.")(s.Duration.Seconds())
	gauge("timestamp_seconds", "When the last run ended.")(float64(time.Now().UnixNano()) / 1e9)
	success := 0.0
	if s.Success {
		success = 1
	}
	gauge("success", "1 if nothing went wrong in the last run, otherwise 0.")(success)
}
