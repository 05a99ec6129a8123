{{/* Not empty unless enabled is false. Every template begins with it. */}}
{{- define "pod-cleanup.enabled" -}}
{{- include "pod-cleanup.restoreDefaults" . }}
{{- if ne (toString .Values.enabled) "false" }}true{{ end }}
{{- end }}

{{/*
Helm drops the default of a value that is written with nothing after it, such as "rbac:".
This puts back those that the chart can't do without.
*/}}
{{- define "pod-cleanup.restoreDefaults" -}}
{{- if not .Values.image }}
{{- $_ := set .Values "image" (dict "digest" (index .Chart.Annotations "pod-cleanup/image-digest")) }}
{{- end }}
{{- $restore := list
  (list "" "schedule" "*/15 * * * *")
  (list "" "concurrencyPolicy" "Replace")
  (list "" "activeDeadlineSeconds" 900)
  (list "image" "repository" (include "pod-cleanup.ownRepository" .))
  (list "serviceAccount" "create" true)
  (list "rbac" "create" true)
  (list "rbac" "namespaced" false)
}}
{{- range $restore }}
{{- $group := $.Values }}
{{- with first . }}
{{- $group = index $.Values . | default dict }}
{{- $_ := set $.Values . $group }}
{{- end }}
{{- if not (include "pod-cleanup.text" (index $group (index . 1)) | trim) }}
{{- $_ := set $group (index . 1) (last .) }}
{{- end }}
{{- end }}
{{- end }}

{{/* make release writes its registry here. */}}
{{- define "pod-cleanup.ownRepository" }}localhost/pod-cleanup{{ end }}
