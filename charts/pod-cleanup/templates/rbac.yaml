{{- if include "pod-cleanup.enabled" . -}}
{{- $namespaces := include "pod-cleanup.namespaces" . }}
{{- /* The binary reads plain names one by one, and lists namespaces otherwise. */}}
{{- $plain := and $namespaces (not (regexMatch `[*?\[]` $namespaces)) (not (trim (default "" .Values.namespaceSelector))) }}
{{- $excluded := include "pod-cleanup.items" .Values.excludeNamespaces | lower | replace "[!" "[^" | replace "?" "." | replace "*" ".*" | replace "," "|" | printf "^(%s)$" }}
{{- $kind := .Values.rbac.namespaced | ternary "Role" "ClusterRole" }}
{{- $verbs := eq (include "pod-cleanup.settings" . | fromYaml).DRY_RUN "false" | ternary "[list, delete]" "[list]" }}
{{- range $namespace := .Values.rbac.namespaced | ternary (splitList "," $namespaces) (list "") }}
{{- if and $.Values.rbac.create (not (and $namespace (regexMatch $excluded $namespace))) }}
{{- $metadata := dict "name" (include "pod-cleanup.roleName" $) "labels" (include "pod-cleanup.labels" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    {{- if $plain }}
    resourceNames: {{ splitList "," ($namespace | default $namespaces) | toJson }}
    verbs: [get]
    {{- else }}
    verbs: [list]
    {{- end }}
  - apiGroups: [""]
    resources: [pods]
    verbs: {{ $verbs }}
  - apiGroups: [batch]
    resources: [jobs]
    verbs: {{ $verbs }}
  {{- if regexMatch "[1-9]" (include "pod-cleanup.text" $.Values.quotaHeadroom) }}
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list]
  {{- end }}
  {{- range include "pod-cleanup.finishedOwners" $ | splitList "," | compact }}
  {{- $kind := splitn "." 2 . }}
  - apiGroups: [{{ quote $kind._1 }}]
    resources: [{{ include "pod-cleanup.plural" $kind._0 | quote }}]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "pod-cleanup.serviceAccountName" $ | quote }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
