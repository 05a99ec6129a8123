package reference

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
)

// A scene builds the objects that a row describes, with that finish time, and any other objects that they need.
type scene func(finishedAt time.Time) (about, beside []memserver.Object)

func objects(all ...memserver.Object) []memserver.Object { return all }

func lonePod(status f.PodShape, edits ...f.Edit) scene {
	return func(finishedAt time.Time) (about, beside []memserver.Object) {
		return objects(f.Pod("a", "p", status, finishedAt, edits...)), nil
	}
}

func podsOf(status f.PodShape, kinds ...string) scene {
	return func(finishedAt time.Time) (about, beside []memserver.Object) {
		b := builder{dice: newDice(0), namespace: "a", all: &beside}
		for _, kind := range kinds {
			pod, owner := f.Pod("a", strings.ToLower(kind), status, finishedAt), b.addOwner(kind)
			owner.Controller = new(true)
			pod.OwnerReferences = append(pod.OwnerReferences, owner)
			about = append(about, pod)
		}
		return about, beside
	}
}

// jobWithPod is about the Job, its failed pod, or both.
func jobWithPod(status f.JobShape, aboutJob, aboutPod bool, edits ...f.Edit) scene {
	return func(finishedAt time.Time) (about, beside []memserver.Object) {
		job := f.Job("a", "j", status, finishedAt, edits...)
		job.UID = "j"
		pod := f.Pod("a", "j-1", f.Crashed, finishedAt, f.OwnedBy(job))
		for object, isAbout := range map[memserver.Object]bool{job: aboutJob, pod: aboutPod} {
			if isAbout {
				about = append(about, object)
			} else {
				beside = append(beside, object)
			}
		}
		return about, beside
	}
}

func evictedPodOf(status f.JobShape, edits ...f.Edit) scene {
	return func(finishedAt time.Time) (about, beside []memserver.Object) {
		job := f.Job("a", "j", status, finishedAt, edits...)
		job.UID = "j"
		return objects(f.Pod("a", "j-1", f.Evicted, finishedAt, f.OwnedBy(job))), objects(job)
	}
}

func everydayScenes() map[string][]scene {
	cronJob := f.CronJob("a", "nightly")
	cronJob.UID = "nightly"
	byHelm, byFlux := f.Annotated("helm.sh/hook", "pre-upgrade"), f.Labelled("kustomize.toolkit.fluxcd.io/name", "a")
	ofHelmTest := f.Annotated("helm.sh/hook", "test")
	ofAirflow, ofKueue := f.Labelled("kubernetes_pod_operator", "True"), f.Finalized("kueue.x-k8s.io/managed")
	return map[string][]scene{
		"A Deployment's evicted pod":         {podsOf(f.Evicted, "ReplicaSet.apps")},
		"A pod with no owner that succeeded": {lonePod(f.Completed), lonePod(f.Completed, ofHelmTest)},
		"A pod with no owner that failed":    {lonePod(f.Crashed)},
		"A pod that is running or Pending":   {lonePod(f.Running), lonePod(f.NoImage)},
		"A StatefulSet's or DaemonSet's":     {podsOf(f.Evicted, "StatefulSet.apps", "DaemonSet.apps")},
		"The pod of an Argo Workflow":        {podsOf(f.Completed, awaitedKind, "TaskRun.tekton.dev", unknownKind)},

		"A pod of Airflow's":       {lonePod(f.Completed, ofAirflow), lonePod(f.Evicted, ofAirflow)},
		"A pod that Kueue manages": {lonePod(f.Completed, ofKueue), lonePod(f.Evicted, ofKueue)},

		"A Job with `ttlSecondsAfterFinished: 7200`": {jobWithPod(f.WithTTL(f.GaveUp, 2*time.Hour), true, true)},
		"A Job with no TTL": {
			jobWithPod(f.Complete, true, false), jobWithPod(f.GaveUp, true, false, byHelm),
			jobWithPod(f.Complete, true, false, byFlux),
		},

		"That Job's failed pod":        {jobWithPod(f.GaveUp, false, true), jobWithPod(f.GaveUp, false, true, byHelm)},
		"A CronJob's Job and its pods": {jobWithPod(f.GaveUp, true, true, f.OwnedBy(cronJob))},
		"The evicted pod of a Job":     {evictedPodOf(f.Retrying), evictedPodOf(f.GaveUp, f.OwnedBy(cronJob))},

		"The failed pod of a Job that is still retrying": {jobWithPod(f.Retrying, true, true)},
		"A failed pod with `pod-cleanup/keep`":           {lonePod(f.Crashed, f.Annotated(keepKey, "true"))},
	}
}

var (
	everydayRow = regexp.MustCompile(`(?m)^\| (.*) \| (?:After (\d+ (?:minutes|hours?))|Never.*|Not .*) \|$`)
	timeInWords = regexp.MustCompile(` ([mh])\w+`)
)

// Each row's objects are kept one second before they are due, and are deleted when they are due.
func TestTheTableOfEverydayObjects(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(checkout + "/docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	rows, scenes := everydayRow.FindAllStringSubmatch(string(page), -1), everydayScenes()
	for _, row := range rows {
		ttl, _ := parseTTL(timeInWords.ReplaceAllString(cmp.Or(row[2], "never"), "$1"))
		deletedAt := map[time.Duration]bool{ttl - time.Second: false, ttl: true}
		if ttl == never {
			deletedAt = map[time.Duration]bool{1000 * day: false}
		}
		for beginning, all := range scenes {
			if !strings.HasPrefix(row[1], beginning) {
				continue
			}
			delete(scenes, beginning)
			for _, build := range all {
				for age, isDeleted := range deletedAt {
					about, beside := build(now.Add(-age))
					c := newCluster(append(append(objects(f.Namespace("a")), about...), beside...))
					left := setOf(about).without(c.command(t, nil, "--dry-run=false").succeeds().removed())
					if (isDeleted && len(left) > 0) || (!isDeleted && len(left) < len(about)) {
						t.Errorf("%s: after %v, these are left: %v", row[1], age, left)
					}
				}
			}
		}
	}
	if len(scenes) > 0 || len(rows) != len(everydayScenes()) {
		t.Errorf("the table has %d rows, and lacks %d of the %d scenes", len(rows), len(scenes), len(everydayScenes()))
	}
}
