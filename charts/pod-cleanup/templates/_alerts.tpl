{{/* Not empty if runs push metrics. The URL may come from a Secret. */}}
{{- define "pod-cleanup.pushes" -}}
{{- include "pod-cleanup.text" (.Values.pushgateway).url | trim }}
{{- range .Values.extraEnv }}{{ if eq .name "CLEANUP_PUSHGATEWAY_URL" }}true{{ end }}{{ end }}
{{- end }}

{{/* Not empty if the release has alerts. A dry run or a suspended release cleans nothing, so nobody is paged for it. */}}
{{- define "pod-cleanup.hasAlerts" -}}
{{- $idle := or .Values.suspend (eq (include "pod-cleanup.settings" . | fromYaml).DRY_RUN "true") }}
{{- if and (.Values.prometheusRule).enabled (not $idle) }}true{{ end }}
{{- end }}

{{/*
Seconds that no pause between two scheduled runs exceeds. The coarsest field that is restricted decides, so this
may be too long: a week for Monday to Friday. A pause of a day or more has an extra hour, for the end of summer time.
*/}}
{{- define "pod-cleanup.longestPause" -}}
{{- $words := dict "@hourly" "0 * * * *" "@daily" "0 0 * * *" "@midnight" "0 0 * * *" "@weekly" "0 0 * * 0"
  "@monthly" "0 0 1 * *" "@yearly" "0 0 1 1 *" "@annually" "0 0 1 1 *" }}
{{- $schedule := get $words (trim .Values.schedule) | default (trim .Values.schedule) | replace "?" "*" }}
{{- if hasPrefix "@every" $schedule }}
  {{- $seconds := 0 }}
  {{- range regexFindAll `\d+[hms]` $schedule -1 }}
    {{- $unit := get (dict "h" 3600 "m" 60 "s" 1) (regexFind `[hms]` .) }}
    {{- $seconds = add $seconds (mul $unit (regexFind `\d+` . | atoi)) }}
  {{- end }}
  {{- $seconds }}
{{- else }}
  {{- $fields := regexSplit `\s+` $schedule -1 }}
  {{- $minute := index $fields 0 }}
  {{- $hour := index $fields 1 }}
  {{- $day := index $fields 2 }}
  {{- $month := index $fields 3 }}
  {{- $weekday := index $fields 4 }}
  {{- $days := 0 }}
  {{- if ne $month "*" }}{{ $days = contains "29" $day | ternary 1461 366 }}{{/* 29 February */}}
  {{- else if ne $day "*" }}{{ $days = 61 }}{{/* from 31 March to 31 May */}}
  {{- else if ne $weekday "*" }}{{ $days = 7 }}
  {{- else if not (regexMatch `^\*(/\d+)?$` $hour) }}{{ $days = 1 }}
  {{- end }}
  {{- if $days }}{{ add (mul $days 86400) 3600 }}
  {{- else if ne $hour "*" }}{{ trimPrefix "*/" $hour | atoi | min 24 | add1 | mul 3600 }}{{/* with that hour too */}}
  {{- else if regexMatch `^\*(/\d+)?$` $minute }}{{ trimPrefix "*/" $minute | atoi | max 1 | min 60 | mul 60 }}
  {{- else }}3600
  {{- end }}
{{- end }}
{{- end }}

{{/* Seconds within which a healthy release finishes a run. */}}
{{- define "pod-cleanup.longestWait" -}}
{{ add (include "pod-cleanup.longestPause" .) .Values.activeDeadlineSeconds }}
{{- end }}

{{/* The window that the schedule needs: two runs, and at least an hour. */}}
{{- define "pod-cleanup.safeWindow" -}}
{{ include "pod-cleanup.longestWait" . | mul 2 | max 3600 }}
{{- end }}

{{/* Stored values and --reuse-values hold 3600, the default of earlier charts, so that counts as not set. */}}
{{- define "pod-cleanup.window" -}}
{{- $set := int64 .Values.prometheusRule.windowSeconds }}
{{- if or (eq $set 0) (eq $set 3600) }}{{ include "pod-cleanup.safeWindow" . }}{{ else }}{{ $set }}{{ end }}
{{- end }}
