{{- if (.Values.prometheusRule).enabled }}
{{- $job := include "pod-cleanup.text" (.Values.pushgateway).job | trim | default "pod-cleanup" | toJson | printf "{job=%s}" }}
{{- $window := int64 (.Values.prometheusRule.windowSeconds | default 3600) }}
{{- $timestamp := print "pod_cleanup_last_run_timestamp_seconds" $job }}
{{- $backlog := dict }}
{{- range $when, $offset := dict "now" "" "halfway" (printf " offset %ds" (div $window 2)) "before" (printf " offset %ds" $window) }}
{{- $_ := set $backlog $when (printf "pod_cleanup_last_run_remaining%s%s + pod_cleanup_last_run_unjudged%[1]s%[2]s" $job $offset) }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "pod-cleanup.fullname" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.strings" (list .Values.prometheusRule.labels (include "pod-cleanup.labels" . | fromYaml)) | nindent 4 }}
spec:
  groups:
    - name: pod-cleanup
      rules:
        {{- $labels := dict "severity" "warning" "release" .Release.Name "namespace" .Release.Namespace | toJson }}
        {{- /* A failed run replaces the good one's metrics, so this looks back for the last good one. */}}
        - alert: PodCleanupNoGoodRun
          expr: {{ printf "absent(max_over_time((%s * pod_cleanup_last_run_success%s)[%ds:1m]) > time() - %d)" $timestamp $job $window $window | toJson }}
          for: 15m
          labels: {{ $labels }}
          annotations:
            summary: pod-cleanup has had no good run lately. Look at the log of its last Job.
        - alert: PodCleanupDeletionsFailing
          expr: {{ printf "pod_cleanup_last_run_failed%s > 0" $job | toJson }}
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
