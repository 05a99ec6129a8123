{{- if (.Values.prometheusRule).enabled }}
{{- include "pod-cleanup.restoreDefaults" . }}
{{- $job := include "pod-cleanup.metricsOfRelease" . }}
{{- $name := include "pod-cleanup.fullname" . }}
{{- $window := int64 (.Values.prometheusRule.windowSeconds | default 3600) }}
{{- $timestamp := print "pod_cleanup_last_run_timestamp_seconds" $job }}
{{- $backlog := dict }}
{{- range $when, $offset := dict "now" "" "halfway" (printf " offset %ds" (div $window 2)) "before" (printf " offset %ds" $window) }}
{{- $_ := set $backlog $when (printf "pod_cleanup_last_run_remaining%s%s + pod_cleanup_last_run_unjudged%[1]s%[2]s" $job $offset) }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ quote $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.strings" (list .Values.prometheusRule.labels (include "pod-cleanup.labels" . | fromYaml)) | nindent 4 }}
spec:
  {{- /* A release that is dry or suspended pushes nothing, and the Pushgateway keeps its last figures for ever. */}}
  {{- if or .Values.suspend (eq (include "pod-cleanup.settings" . | fromYaml).DRY_RUN "true") }}
  groups: []
  {{- else }}
  groups:
    - name: pod-cleanup
      rules:
        {{- $severity := include "pod-cleanup.text" .Values.prometheusRule.severity | trim | default "warning" }}
        {{- $labels := dict "severity" $severity "release" .Release.Name "namespace" .Release.Namespace | toJson }}
        {{- /* kube-state-metrics, where there is one, tells of a CronJob that was suspended with kubectl. */}}
        {{- $unlessSuspended := printf " unless on () kube_cronjob_spec_suspend{namespace=%q, cronjob=%q} == 1" .Release.Namespace $name }}
        {{- /* A failed run replaces the good one's metrics, so this looks back for the last good one. */}}
        - alert: PodCleanupNoGoodRun
          expr: {{ printf "absent(max_over_time((%s * pod_cleanup_last_run_success%s)[%ds:1m]) > time() - %d)%s" $timestamp $job $window $window $unlessSuspended | toJson }}
          for: 15m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup has had no good run lately. Look at the log of its last Job.
        - alert: PodCleanupDeletionsFailing
          expr: {{ printf "pod_cleanup_last_run_failed%s > 0%s" $job $unlessSuspended | toJson }}
          for: 30m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup can't delete some objects. Look for "delete failed" in its log.
        - alert: PodCleanupBacklogGrowing
          expr: {{ printf "%s > %s and %[2]s > %s" $backlog.now $backlog.halfway $backlog.before | toJson }}
          for: 15m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup leaves more work after each run. Raise rate or maxDeletions, or run it more often.
  {{- end }}
{{- end }}
