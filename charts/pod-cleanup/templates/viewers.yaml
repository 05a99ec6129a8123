{{- if include "pod-cleanup.enabled" . -}}
{{- $cronJob := dict "apiGroups" (list "batch") "resources" (list "cronjobs") "resourceNames" (list (include "pod-cleanup.fullname" .)) "verbs" (list "get") }}
{{- $history := dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list (include "pod-cleanup.history" .)) "verbs" (list "get") }}
{{- $viewers := dict "value" "rbac.viewers" "suffix" ":viewers" "groups" .Values.rbac.viewers "rules" (list $cronJob) }}
{{- $readers := dict "value" "history.readers" "suffix" ":readers" "groups" (.Values.history).readers "rules" (list $cronJob $history) }}
{{- range $role := list $viewers $readers }}
{{- /* An item of a list is one name, because a group's may hold spaces and commas: CN=Data Team,OU=Groups. */}}
{{- $given := $role.groups | default list }}
{{- if kindIs "string" $given }}{{ $given = splitList "," $given }}{{ end }}
{{- $groups := list }}
{{- range $given }}{{ $groups = append $groups (include "pod-cleanup.text" . | trim) }}{{ end }}
{{- with $groups | compact | uniq }}
{{- if not $.Values.rbac.create }}
{{- fail (printf "%s needs rbac.create=true: set that, or empty %s and grant the permission yourself" $role.value $role.value) }}
{{- end }}
{{- if and (eq $role.value "history.readers") (not (include "pod-cleanup.history" $)) }}
{{- fail "history.readers needs a history: set history.enabled=true, or empty history.readers" }}
{{- end }}
{{- /* They can read the CronJob, and so the value of every environment variable. */}}
{{- $urls := list ($.Values.pushgateway).url }}
{{- range $.Values.extraEnv }}{{ $urls = append $urls .value }}{{ end }}
{{- if regexMatch `://[^/\s"]*@` (toJson $urls) }}
{{- fail (print $role.value " could read the password in a URL of pushgateway.url or extraEnv: take that URL from a Secret, with an entry of extraEnv such as {name: CLEANUP_PUSHGATEWAY_URL, valueFrom: {secretKeyRef: {name: pushgateway, key: url}}}") }}
{{- end }}
{{- $name := print (include "pod-cleanup.roleName" $) $role.suffix }}
{{- $metadata := dict "name" $name "namespace" $.Release.Namespace "labels" (include "pod-cleanup.labels" $ | fromYaml) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml $role.rules | nindent 2 }}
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
{{- end }}
