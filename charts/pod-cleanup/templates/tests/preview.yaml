{{- if include "pod-cleanup.enabled" . -}}
{{- /* Helm reads the log after its hooks have ended, so it can't delete this pod. The TTL lets a run do that. */}}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" "pod-cleanup/ttl" "5m" -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "pod-cleanup.fullname" . }}-preview
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.podLabels" . | nindent 4 }}
  annotations: {{- include "pod-cleanup.strings" (list .Values.podAnnotations $hook) | nindent 4 }}
spec:
  activeDeadlineSeconds: {{ int64 .Values.activeDeadlineSeconds }}
  {{- $release := print .Release.Namespace "/" (include "pod-cleanup.fullname" .) }}
  {{- include "pod-cleanup.podSpec" (dict "root" . "release" $release "args" (list "overview" "--defaults") "override" (dict "DRY_RUN" "true")) | nindent 2 }}
{{- end }}
