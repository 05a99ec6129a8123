//go:build node

package node

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// getBlocked adds a CronJob whose run has a wrong image.
func (n node) getBlocked() {
	cronJob := f.CronJob("blocked", "report")
	cronJob.Spec.ConcurrencyPolicy = batchv1.ForbidConcurrent
	runScript(&cronJob.Spec.JobTemplate.Spec.Template.Spec, "exit 0")
	cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image = registry + "/typo:1"
	n.add(f.Namespace("blocked"), cronJob)
}

// correctTheCronJob alone doesn't help. It is a step of its own, so that no test waits for the schedule's minute.
func (n node) correctTheCronJob() {
	e2e.Await(n.T, "its first run has a pod", func() bool { return len(n.names("blocked")) == 2 })
	n.Do("kubectl", "set", "image", "--namespace=blocked", "cronjob/report", "app="+appImage)
}

func (n node) unblock() {
	t, first := n.T, n.names("blocked")
	if len(first) != 2 || n.lastSuccess() != "" {
		t.Fatalf("the CronJob was not blocked: it has %v", first)
	}

	run := n.after(5*time.Minute, "-n", "blocked", "--jobs-pending-ttl=5m", "--dry-run=false", "-o", "json")
	log := e2e.ParseLog(t, run).With("deleted")
	if len(log) != 1 {
		t.Fatalf("it deleted %+v", log)
	}
	isBlockedJob := "Job/"+log[0].Name == first[0] && log[0].Reason == "never-started" && log[0].Outcome == "pending"
	namesImage := strings.Contains(log[0].Cause, "Image") && strings.Contains(log[0].Message, "typo:1")
	if !isBlockedJob || !namesImage {
		t.Fatalf("it deleted %+v", log)
	}
	e2e.Await(t, "the next run has succeeded", func() bool { return n.lastSuccess() != "" })
	n.Do("kubectl", "delete", "--namespace=blocked", "cronjob/report")
}

func (n node) lastSuccess() string {
	return n.Do("kubectl", "get", "--namespace=blocked", "cronjob/report",
		"--output=jsonpath={.status.lastSuccessfulTime}")
}
