{{- if include "pod-cleanup.enabled" . -}}
{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "pod-cleanup.serviceAccountName" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- include "pod-cleanup.strings" (list .) | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
