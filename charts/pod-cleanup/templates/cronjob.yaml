{{- if include "pod-cleanup.enabled" . -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "pod-cleanup.fullname" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pod-cleanup.labels" . | nindent 4 }}
  {{- with .Values.annotations }}
  annotations: {{- include "pod-cleanup.strings" (list .) | nindent 4 }}
  {{- end }}
spec:
  schedule: {{ trim .Values.schedule | quote }}
  {{- with trim (default "" .Values.timeZone) }}
  timeZone: {{ quote . }}
  {{- end }}
  concurrencyPolicy: {{ trim .Values.concurrencyPolicy | lower | title }}
  {{- /* With "suspend: false", an upgrade would resume a CronJob that someone has suspended with kubectl. */}}
  {{- if .Values.suspend }}
  suspend: true
  {{- end }}
  {{- range $key := list "startingDeadlineSeconds" "successfulJobsHistoryLimit" "failedJobsHistoryLimit" }}
  {{- with include "pod-cleanup.text" (index $.Values $key) }}
  {{ $key }}: {{ . }}
  {{- end }}
  {{- end }}
  jobTemplate:
    metadata:
      labels: {{- include "pod-cleanup.labels" . | nindent 8 }}
    spec:
      activeDeadlineSeconds: {{ int64 .Values.activeDeadlineSeconds }}
      {{- with include "pod-cleanup.text" .Values.ttlSecondsAfterFinished }}
      ttlSecondsAfterFinished: {{ . }}
      {{- end }}
      {{- /* The binary retries by itself, so a run starts again only if its node was taken away. */}}
      backoffLimit: 0
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions:
              - type: DisruptionTarget
                status: "True"
      template:
        metadata:
          labels: {{- include "pod-cleanup.podLabels" . | nindent 12 }}
          annotations: {{- include "pod-cleanup.strings" (list .Values.podAnnotations) | nindent 12 }}
        spec: {{- include "pod-cleanup.podSpec" (dict "root" . "override" dict) | nindent 10 }}
{{- end }}
