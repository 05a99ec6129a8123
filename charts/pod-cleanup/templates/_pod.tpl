{{/* The pod of a run, and of helm test. Takes the root context, any arguments, the settings to override, and the
release that a printed command should name. */}}
{{- define "pod-cleanup.podSpec" -}}
{{- $root := .root }}
{{- $v := $root.Values }}
{{- $storage := include "pod-cleanup.storage" $root | fromYaml -}}
serviceAccountName: {{ include "pod-cleanup.serviceAccountName" $root | quote }}
automountServiceAccountToken: true
restartPolicy: Never
{{- /* A Service named cleanup would add CLEANUP_PORT, which is no setting. */}}
enableServiceLinks: false
{{- range $key, $value := pick $v "imagePullSecrets" "tolerations" "affinity" "priorityClassName" }}
{{- with $value }}
{{ toYaml (dict $key .) }}
{{- end }}
{{- end }}
{{- with $v.nodeSelector }}
nodeSelector: {{- include "pod-cleanup.strings" (list .) | nindent 2 }}
{{- end }}
{{- with $v.podSecurityContext }}
securityContext: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with $storage.volumes }}
volumes: {{- toYaml . | nindent 2 }}
{{- end }}
containers:
  - name: pod-cleanup
    image: {{ include "pod-cleanup.image" $root | quote }}
    {{- with .args }}
    args: {{ toJson . }}
    {{- end }}
    imagePullPolicy: {{ $v.image.pullPolicy | default "IfNotPresent" }}
    terminationMessagePolicy: FallbackToLogsOnError
    {{- range $key, $value := pick $v "resources" "securityContext" }}
    {{- with $value }}
    {{- toYaml (dict $key .) | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- with $storage.mounts }}
    volumeMounts: {{- toYaml . | nindent 6 }}
    {{- end }}
    env:
      {{- range $name, $value := mergeOverwrite (include "pod-cleanup.settings" $root | fromYaml) .override }}
      {{- with trim $value }}
      - name: CLEANUP_{{ $name }}
        {{- /* Kubernetes would expand $(NAME), and turns $$ back into $. */}}
        value: {{ replace "$" "$$" . | toJson }}
      {{- end }}
      {{- end }}
      {{- with include "pod-cleanup.history" $root }}
      - name: POD_CLEANUP_HISTORY
        value: {{ print $root.Release.Namespace "/" . | quote }}
      {{- end }}
      {{- with .release }}
      - name: POD_CLEANUP_RELEASE
        value: {{ quote . }}
      {{- end }}
      {{- $goMemLimit := include "pod-cleanup.goMemLimit" $root }}
      {{- $tmpDir := $storage.tmpDir }}
      {{- range $v.extraEnv }}
      - {{ toJson . }}
      {{- if eq .name "GOMEMLIMIT" }}{{ $goMemLimit = "" }}{{ end }}
      {{- if eq .name "TMPDIR" }}{{ $tmpDir = "" }}{{ end }}
      {{- end }}
      {{- with $tmpDir }}
      - name: TMPDIR
        value: {{ . }}
      {{- end }}
      {{- with $goMemLimit }}
      - name: GOMEMLIMIT
        value: {{ . }}
      {{- end }}
{{- end }}

{{- define "pod-cleanup.podLabels" -}}
{{ include "pod-cleanup.strings" (list .Values.podLabels (include "pod-cleanup.labels" . | fromYaml)) }}
{{- end }}
