package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/dev/testcluster"
)

// trial is a filled cluster, and the user who is to clean it.
type trial struct {
	*testcluster.Cluster
	workload
	user testcluster.User
}

type usage struct {
	cpu                time.Duration
	peakKiB, fileBytes int
	remark             string
}

type result struct {
	usage
	wall, serverCPU time.Duration
	requests        int
	note            string
}

// prepare starts a cluster and fills it.
func prepare(ctx context.Context, w workload) (t trial, err error) {
	t.workload = w
	t.Cluster, err = testcluster.Start(testcluster.Options{})
	if err != nil {
		return t, err
	}
	t.user, err = t.AddUser("cleaner", testcluster.Admins)
	if err == nil {
		err = w.fill(ctx, t)
	}
	if err != nil {
		t.Stop()
	}
	return t, err
}

func measure(ctx context.Context, w workload, c cleaner) (r result, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s, %s: %w", w.name, c.name, err)
		}
	}()
	t, err := prepare(ctx, w)
	if err != nil {
		return r, err
	}
	defer t.Stop()

	began := time.Now()
	r.usage, err = c.clean(ctx, t)
	if err != nil {
		return r, err
	}
	if w.await != nil {
		if err := w.await(ctx, t); err != nil {
			return r, err
		}
	}
	r.wall = time.Since(began)

	var left metav1.PartialObjectMetadataList
	left.SetGroupVersionKind(w.kind)
	if err := t.List(ctx, &left); err != nil {
		return r, err
	}
	if len(left.Items) != w.staying {
		return r, fmt.Errorf("%d are left, and %d should be", len(left.Items), w.staying)
	}
	requests, err := t.Requests(t.user)
	r.requests = len(requests)
	if r.requests > 0 {
		isDelete := func(r testcluster.Request) bool { return r.Verb == "delete" }
		reads := len(slices.DeleteFunc(slices.Clone(requests), isDelete))
		r.note = fmt.Sprintf("%d reads, at most %d requests in any 10 s", reads, busiest(requests, 10*time.Second))
	}
	return r, err
}

// busiest is the most requests that the server received within one window.
func busiest(requests []testcluster.Request, window time.Duration) (most int) {
	slices.SortFunc(requests, func(a, b testcluster.Request) int { return a.Time.Compare(b.Time) })
	first := 0
	for last, request := range requests {
		for request.Time.Sub(requests[first].Time) >= window {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// watch runs a program. It reads the peak from /proc, because rusage would count this process's own memory too.
func watch(cmd *exec.Cmd) (u usage, err error) {
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	if err := cmd.Start(); err != nil {
		return u, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for tick := time.Tick(50 * time.Millisecond); ; {
		select {
		case err := <-done:
			u.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return u, err
		case <-tick:
			// Both fail only once the process has exited, and then leave the last reading.
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(peak, &u.peakKiB)
		}
	}
}

// serverCPU adds up the time that this process's child processes have used. Between two commands, those are the API
// server and etcd.
func serverCPU() (cpu time.Duration) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // the process may have exited
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 1 && fields[1] == strconv.Itoa(os.Getpid()) {
			cpu += threadsCPU(filepath.Dir(path))
		}
	}
	return cpu
}

// threadsCPU reads schedstat, because the ticks in stat are too coarse for a list that takes 30 ms.
func threadsCPU(process string) (cpu time.Duration) {
	paths, _ := filepath.Glob(process + "/task/*/schedstat")
	for _, path := range paths {
		schedstat, _ := os.ReadFile(path) // the thread may have exited
		var nanoseconds time.Duration
		_, _ = fmt.Sscan(string(schedstat), &nanoseconds)
		cpu += nanoseconds
	}
	return cpu
}

func (r result) print(w workload, c cleaner) {
	cpu, peak, requests := "", "", ""
	if r.peakKiB > 0 {
		cpu, peak = fmt.Sprintf("%.1f s", r.cpu.Seconds()), fmt.Sprintf("%.0f MiB", float64(r.peakKiB)/1024)
	}
	if r.fileBytes > 0 {
		r.note += fmt.Sprintf(", a file of %d bytes for each object", r.fileBytes/w.size)
	}
	if r.remark != "" {
		r.note += ", " + r.remark
	}
	if r.requests > 0 {
		requests = fmt.Sprint(r.requests)
	}
	fmt.Printf("| %s | %s | %.1f s | %s | %s | %s | %s |\n", w.name, c.name, r.wall.Seconds(), cpu, peak, requests, r.note)
}
