{{- define "pod-cleanup.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimAll "-." }}
{{- end }}

{{/* A CronJob's name has at most 52 characters. A hash keeps two long names apart. */}}
{{- define "pod-cleanup.fullname" -}}
{{- $name := .Values.nameOverride | default (lower .Chart.Name) }}
{{- $name = .Values.fullnameOverride | default (contains $name .Release.Name | ternary .Release.Name (print .Release.Name "-" $name)) }}
{{- if gt (len $name) 52 }}
{{- $name = print (trunc 43 $name | trimAll "-.") "-" (sha256sum $name | trunc 8) }}
{{- end }}
{{- $name }}
{{- end }}

{{/* Roles live outside the release's namespace, so their name has it too. No name or namespace holds a colon. */}}
{{- define "pod-cleanup.roleName" -}}
{{ include "pod-cleanup.fullname" . }}:{{ .Release.Namespace }}
{{- end }}

{{/* The history's ConfigMap. It is empty if there is none. By default, there is one if the chart grants the permissions. */}}
{{- define "pod-cleanup.history" -}}
{{- $enabled := (.Values.history).enabled }}
{{- if kindIs "bool" $enabled | ternary $enabled .Values.rbac.create }}{{ include "pod-cleanup.fullname" . }}-history{{ end }}
{{- end }}

{{- define "pod-cleanup.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (include "pod-cleanup.fullname" .) }}
{{- end }}

{{/* Flux appends +digest to a chart's version, and a label can't hold a plus. */}}
{{- define "pod-cleanup.labels" -}}
{{- $own := dict
  "app.kubernetes.io/name" (include "pod-cleanup.name" .)
  "app.kubernetes.io/instance" .Release.Name
  "app.kubernetes.io/version" (replace "+" "_" .Chart.AppVersion)
  "app.kubernetes.io/managed-by" .Release.Service
  "helm.sh/chart" (print .Chart.Name "-" .Chart.Version | replace "+" "_" | trunc 63 | trimAll "-_.") }}
{{- include "pod-cleanup.strings" (list .Values.commonLabels $own) }}
{{- end }}

{{/* Merges a list of maps, the last winning, into a map of strings: --set turns "true" and "1" into other types. */}}
{{- define "pod-cleanup.strings" -}}
{{- $merged := dict }}
{{- range . }}
{{- range $key, $value := . }}
{{- if not (kindIs "invalid" $value) }}
{{- $_ := set $merged $key (include "pod-cleanup.text" $value) }}
{{- end }}
{{- end }}
{{- end }}
{{- toYaml $merged }}
{{- end }}

{{/* A scalar as text. toJson writes 1000000 where toString would write 1e+06. */}}
{{- define "pod-cleanup.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end }}
{{- end }}
