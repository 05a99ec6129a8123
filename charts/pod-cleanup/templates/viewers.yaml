{{- if include "pod-cleanup.enabled" . -}}
{{- /* An item of a list is one name, because a group's may hold spaces and commas: CN=Data Team,OU=Groups. */}}
{{- $viewers := .Values.rbac.viewers | default list }}
{{- if kindIs "string" $viewers }}{{ $viewers = splitList "," $viewers }}{{ end }}
{{- $groups := list }}
{{- range $viewers }}{{ $groups = append $groups (include "pod-cleanup.text" . | trim) }}{{ end }}
{{- with $groups | compact | uniq }}
{{- if not $.Values.rbac.create }}
{{- fail "rbac.viewers needs rbac.create=true: set that, or empty rbac.viewers and grant the right yourself" }}
{{- end }}
{{- /* They can read the CronJob, and so every value of its variables. */}}
{{- $urls := list ($.Values.pushgateway).url }}
{{- range $.Values.extraEnv }}{{ $urls = append $urls .value }}{{ end }}
{{- if regexMatch `://[^/\s"]*@` (toJson $urls) }}
{{- fail "rbac.viewers could read the password in a URL of pushgateway.url or extraEnv: take that URL from a Secret, with an entry of extraEnv such as {name: CLEANUP_PUSHGATEWAY_URL, valueFrom: {secretKeyRef: {name: pushgateway, key: url}}}" }}
{{- end }}
{{- $name := print (include "pod-cleanup.roleName" $) ":viewers" }}
{{- $metadata := dict "name" $name "namespace" $.Release.Namespace "labels" (include "pod-cleanup.labels" $ | fromYaml) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [batch]
    resources: [cronjobs]
    resourceNames: [{{ include "pod-cleanup.fullname" $ | quote }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ quote $name }}
subjects:
  {{- range . }}
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
