{{- if include "pod-cleanup.enabled" . -}}
{{- if (.Values.dashboard).enabled }}
{{- $name := include "pod-cleanup.fullname" . }}
{{- $dashboard := .Files.Get "dashboard.yaml" | fromYaml }}
{{- range $dashboard.panels }}
{{- range .targets }}
{{- $_ := set . "expr" (replace "{RELEASE}" (include "pod-cleanup.metricsOfRelease" $) .expr) }}
{{- end }}
{{- end }}
{{- $_ := set $dashboard "title" (printf "pod-cleanup (%s/%s)" .Release.Namespace $name) }}
{{- $_ = set $dashboard "uid" (include "pod-cleanup.roleName" . | sha256sum | trunc 12 | print "pod-cleanup-") -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ print $name "-dashboard" | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.strings" (list (dict "grafana_dashboard" "1") .Values.dashboard.labels (include "pod-cleanup.labels" . | fromYaml)) | nindent 4 }}
data:
  {{- /* Grafana's sidecar writes every dashboard into one folder, by this name. */}}
  {{ .Release.Namespace }}_{{ $name }}.json: |
    {{- toPrettyJson $dashboard | nindent 4 }}
{{- end }}
{{- end }}
