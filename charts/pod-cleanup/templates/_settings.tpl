{{/* A list or a string with commas, normalised as the binary does it, except for letter case. */}}
{{- define "pod-cleanup.items" -}}
{{ regexSplit `\s*,[\s,]*` (join "," . | trim) -1 | compact | uniq | join "," }}
{{- end }}

{{/* The namespaces to clean, with commas between them. If it is empty, all are cleaned. */}}
{{- define "pod-cleanup.namespaces" -}}
{{- $names := include "pod-cleanup.items" (join "," .Values.namespaces | lower) }}
{{- .Values.rbac.namespaced | ternary ($names | default .Release.Namespace) $names }}
{{- end }}

{{/* The kinds in finishedOwners, at the top level and in overrides, with commas. */}}
{{- define "pod-cleanup.finishedOwners" -}}
{{- $kinds := list }}
{{- range prepend (.Values.overrides | default list) .Values }}
{{- $kinds = append $kinds (join "," .finishedOwners | lower) }}
{{- end }}
{{- include "pod-cleanup.items" $kinds }}
{{- end }}

{{/* The resource of a kind in lower case, as apimachinery's meta package and the binary guess it. */}}
{{- define "pod-cleanup.plural" -}}
{{- if hasSuffix "endpoints" . }}{{ . }}
{{- else if hasSuffix "s" . }}{{ . }}es
{{- else if hasSuffix "y" . }}{{ trimSuffix "y" . }}ies
{{- else }}{{ . }}s
{{- end }}
{{- end }}

{{/* The environment variables, as YAML. A variable that has its default is empty, except the two by which a release is recognised. */}}
{{- define "pod-cleanup.settings" -}}
{{- $settings := dict }}
{{- $variables := include "pod-cleanup.variables" . | fromYaml }}
{{- range $name, $variable := $variables }}
{{- $value := $.Values }}
{{- range splitList "." $variable.value }}
{{- $value = index ($value | default dict) . }}
{{- end }}
{{- $_ := set $settings $name (include ($variable.list | ternary "pod-cleanup.items" "pod-cleanup.text") $value) }}
{{- end }}
{{- /* The chart's default is false and the binary's is true, so an empty value could mean either. */}}
{{- $dryRun := trim $settings.DRY_RUN | required "dryRun is empty: expected true or false" | lower }}
{{- $_ := set $settings "DRY_RUN" (has $dryRun (list "false" "f" "0") | ternary "false" "true") }}
{{- $_ = set $settings "NAMESPACES" (include "pod-cleanup.namespaces" .) }}
{{- $_ = set $settings "OVERRIDES" (empty .Values.overrides | ternary "" (toRawJson .Values.overrides)) }}
{{- range $name, $variable := omit $variables "DRY_RUN" }}
{{- if eq (trim (index $settings $name)) $variable.default }}{{ $_ = set $settings $name "" }}{{ end }}
{{- end }}
{{- $_ = set $settings "TIMEOUT" (printf "%ds" (div (mul .Values.activeDeadlineSeconds 2) 3)) }}
{{- toYaml $settings }}
{{- end }}

{{/* Three quarters of the memory limit, if there is one. The program's own pages take 14 MiB of the rest. */}}
{{- define "pod-cleanup.goMemLimit" -}}
{{- with ((.Values.resources).limits).memory }}
{{- $quantity := include "pod-cleanup.text" . | trim }}
{{- $unit := regexFind "[A-Za-z]*$" $quantity }}
{{- $scale := get (dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776) $unit }}
{{- $mebibytes := divf (mulf (trimSuffix $unit $quantity) $scale 0.75) 1048576 | floor | int64 }}
{{- if lt $mebibytes 15 }}
{{- fail (printf "resources.limits.memory is %q: expected 20Mi or more, such as 100Mi" $quantity) }}
{{- end }}
{{- $mebibytes }}MiB
{{- end }}
{{- end }}

{{/* Not empty if the settings give Jobs of either outcome a TTL. */}}
{{- define "pod-cleanup.jobsHaveTTL" -}}
{{- range list (.Values.jobs).succeededTTL (.Values.jobs).failedTTL }}
{{- include "pod-cleanup.text" . | trim | lower | trimPrefix "never" }}
{{- end }}
{{- end }}

{{/* The selector of the release's own metrics. Prometheus' client pushes a space as a plus, unless the name has a slash. */}}
{{- define "pod-cleanup.metricsOfRelease" -}}
{{- $job := include "pod-cleanup.text" (.Values.pushgateway).job | trim | default "pod-cleanup" }}
{{- contains "/" $job | ternary $job (replace " " "+" $job) | toJson | printf "{job=%s}" }}
{{- end }}
