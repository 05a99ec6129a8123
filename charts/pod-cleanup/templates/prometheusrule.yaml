{{- if include "pod-cleanup.enabled" . -}}
{{- if (.Values.prometheusRule).enabled }}
{{- $name := include "pod-cleanup.fullname" . -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ quote $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.strings" (list .Values.prometheusRule.labels (include "pod-cleanup.labels" . | fromYaml)) | nindent 4 }}
spec:
  {{- if not (include "pod-cleanup.hasAlerts" .) }}
  groups: []
  {{- else }}
  groups:
    - name: pod-cleanup
      rules:
        {{- $severity := include "pod-cleanup.text" .Values.prometheusRule.severity | trim | default "warning" }}
        {{- $labels := dict "severity" $severity "release" .Release.Name "namespace" .Release.Namespace | toJson }}
        {{- $cronJob := printf "{namespace=%q, cronjob=%q}" .Release.Namespace $name }}
        {{- /* If kube-state-metrics is installed, it shows a CronJob that was suspended with kubectl. */}}
        {{- $unlessSuspended := printf " unless on () kube_cronjob_spec_suspend%s == 1" $cronJob }}
        {{- /* max makes one series of those from several replicas of kube-state-metrics. */}}
        {{- $created := printf "max(kube_cronjob_created%s)" $cronJob }}
        {{- $started := printf "max(kube_cronjob_status_last_schedule_time%s)" $cronJob }}
        {{- $succeeded := printf "max(kube_cronjob_status_last_successful_time%s)" $cronJob }}
        {{- $next := printf "max(kube_cronjob_next_schedule_time%s)" $cronJob }}
        {{- /*
        This holds during each good run too, so it must outlast one. Where runs follow each other closely, every scrape
        may find one under way, so a success in the last five minutes counts as well. A CronJob that has never
        succeeded has no such series.
        */}}
        - alert: PodCleanupRunsFailing
          expr: {{ printf "%s unless %s >= %[1]s unless %[2]s > time() - 300%s" $started $succeeded $unlessSuspended | toJson }}
          for: {{ add .Values.activeDeadlineSeconds 1800 }}s
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup's runs start, but don't succeed. Look at its last Job, and that Job's log.
        {{- /*
        The next time is the first after the last start, so it stays in the past while nothing starts. Without timeZone,
        kube-state-metrics and the control plane each use their own zone, so the longest pause must have passed too.
        OpenShift drops the time of creation.
        */}}
        {{- $overdue := printf "time() - %s > 600" $next }}
        {{- if not (trim (default "" .Values.timeZone)) }}
        {{- $overdue = printf "%s and time() - (%s or %s or %s) > %s + 600" $overdue $started $created $next (include "pod-cleanup.longestPause" .) }}
        {{- end }}
        - alert: PodCleanupRunsNotStarting
          expr: {{ print $overdue $unlessSuspended | toJson }}
          for: {{ add .Values.activeDeadlineSeconds 300 }}s {{- /* Under Forbid, a run waits for the one before it. */}}
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup's CronJob starts no runs. Look at its events, with kubectl describe cronjob.
        {{- if not (include "pod-cleanup.pushes" .) }}
        {{- /* Without this, silence could mean that nothing is watching. With a Pushgateway, PodCleanupNoGoodRun says so. */}}
        - alert: PodCleanupCronJobMissing
          expr: {{ printf "absent(max(kube_cronjob_spec_suspend%s))" $cronJob | toJson }}
          for: 30m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup's CronJob is gone, or Prometheus doesn't get its metrics from kube-state-metrics.
        {{- else }}
        {{- $job := include "pod-cleanup.metricsOfRelease" . }}
        {{- $window := include "pod-cleanup.window" . | int64 }}
        {{- /*
        A failed run replaces the good one's metrics, so this looks back for the last good one. It fires the window and
        15 minutes after that. Part of that time is spent in "for", which gives a new release the time for its first run.
        */}}
        {{- $pending := include "pod-cleanup.longestWait" . | min $window | max 900 }}
        {{- $lookBack := sub (add $window 900) $pending }}
        {{- $step := div $lookBack 1500 | max 60 }}
        {{- $goodRun := printf "pod_cleanup_last_run_timestamp_seconds%s * pod_cleanup_last_run_success%[1]s" $job }}
        - alert: PodCleanupNoGoodRun
          expr: {{ printf "absent(max_over_time((%s)[%ds:%ds]) > time() - %[2]d)%[4]s" $goodRun $lookBack $step $unlessSuspended | toJson }}
          for: {{ $pending }}s
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup has had no good run lately. Look at the log of its last Job.
        - alert: PodCleanupDeletionsFailing
          expr: {{ printf "pod_cleanup_last_run_failed%s > 0%s" $job $unlessSuspended | toJson }}
          for: 30m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup can't delete some objects. Look for "delete failed" in its log.
        {{- $backlog := "pod_cleanup_last_run_remaining%s%s + pod_cleanup_last_run_unjudged%[1]s%[2]s" }}
        {{- $now := printf $backlog $job "" }}
        {{- $before := printf $backlog $job (printf " offset %ds" $window) }}
        {{- $least := printf "min_over_time((%s)[%ds:%ds])" $now $window (div $window 1500 | max 60) }}
        - alert: PodCleanupBacklogGrowing
          expr: {{ printf "%s >= %s and %s > 0%s" $now $before $least $unlessSuspended | toJson }}
          for: 15m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup leaves work after every run, and that doesn't shrink. Raise rate or maxDeletions, or run it more often.
        {{- end }}
  {{- end }}
{{- end }}
{{- end }}
