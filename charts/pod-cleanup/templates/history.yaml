{{- if and (include "pod-cleanup.enabled" .) (include "pod-cleanup.history" .) -}}
{{- $name := include "pod-cleanup.history" . }}
{{- $metadata := dict "namespace" .Release.Namespace "labels" (include "pod-cleanup.labels" . | fromYaml) }}
{{- /* The template has no data, so an upgrade, a rollback or a sync does not undo what the runs have written. */}}
apiVersion: v1
kind: ConfigMap
metadata: {{- set $metadata "name" $name | toYaml | nindent 2 }}
{{- if .Values.rbac.create }}
{{- $_ := set $metadata "name" (print (include "pod-cleanup.roleName" .) ":history") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ quote $name }}]
    verbs: {{ eq (include "pod-cleanup.settings" . | fromYaml).DRY_RUN "false" | ternary "[get, update]" "[get]" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ quote $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "pod-cleanup.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
