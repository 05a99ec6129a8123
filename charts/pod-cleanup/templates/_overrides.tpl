{{/* The list as JSON. It fails where the binary would exit 2, and names the entry. */}}
{{- define "pod-cleanup.overrides" -}}
{{- with .Values.overrides }}
{{- $syntax := include "pod-cleanup.overrideSyntax" . | fromYaml }}
{{- $names := dict }}
{{- range $i, $entry := . }}
{{- $entry = kindIs "map" $entry | ternary $entry dict }}
{{- $name := include "pod-cleanup.text" $entry.name | trim }}
{{- $fault := include "pod-cleanup.entryFault" (dict "entry" $entry "keys" $syntax.keys) }}
{{- if ge $i (int $syntax.entries) }}
{{- $fault = printf "there are too many entries: want at most %d" (int $syntax.entries) }}
{{- else if or (not $name) (gt (len $name) (int $syntax.nameLength)) (has (kindOf $entry.name) (list "bool" "map" "slice")) }}
{{- $fault = printf "want a name of 1 to %d characters, in quotes if it is a word such as no" (int $syntax.nameLength) }}
{{- else if hasKey $names (lower $name) }}
{{- $fault = "an earlier entry has that name: want a name of its own" }}
{{- end }}
{{- with $fault }}{{ fail (printf "overrides: entry %d (%.80q): %s" (add1 $i) $name .) }}{{ end }}
{{- $_ := set $names (lower $name) true }}
{{- end }}
{{- $json := toRawJson . }}
{{- if gt (len $json) (int $syntax.bytes) }}
{{- fail (printf "overrides has %d bytes: want at most %d" (len $json) (int $syntax.bytes)) }}
{{- end }}
{{- $json }}
{{- end }}
{{- end }}

{{/* What is wrong with the keys of an entry, if anything is. */}}
{{- define "pod-cleanup.entryFault" -}}
{{- $values := dict }}
{{- range $key, $value := omit .entry "name" }}
{{- if and (has $key (list "pods" "jobs")) (or (kindIs "map" $value) (not (include "pod-cleanup.text" $value))) }}
{{- range $inner, $value := $value | default dict }}{{ $_ := set $values (print $key "." $inner) $value }}{{ end }}
{{- else }}
{{- /* A key with a dot is no path here, so it must not pass for one. */}}
{{- $_ := set $values (contains "." $key | ternary (print $key ":") $key) $value }}
{{- end }}
{{- end }}
{{- $faults := list }}
{{- $matches := false }}
{{- range $key, $value := $values }}
{{- with get $.keys $key }}
{{- $items := and .list (kindIs "slice" $value) | ternary $value (list $value) }}
{{- $text := "" }}
{{- $want := "" }}
{{- range $item := $items }}
{{- $text = print $text (kindIs "slice" $value | ternary "," "") (include "pod-cleanup.text" $item) }}
{{- /* YAML has read 010 as 8 and no as false. Only a TTL of 0 is still what was typed. */}}
{{- if not (or (kindIs "string" $item) (kindIs "invalid" $item) (and (hasSuffix "TTL" $key) (eq $text "0"))) }}{{ $want = (get $.keys $key).want }}{{ end }}
{{- end }}
{{- if not (regexMatch .pattern $text) }}{{ $want = .want }}{{ end }}
{{- range $pattern, $cure := .except }}{{ if regexMatch $pattern $text }}{{ $want = $cure }}{{ end }}{{ end }}
{{- if and .matcher (regexMatch `^\s*,[\s,]*$` $text) }}{{ $want = .want }}{{ end }}
{{- if and .matcher (trim $text) }}{{ $matches = true }}{{ end }}
{{- with $want }}{{ $faults = append $faults (printf "%s is %.80q: want %s" $key (trimPrefix "," $text) .) }}{{ end }}
{{- else }}
{{- $faults = append $faults (printf "it can't have %.80q: want name, %s, where pods.failedTTL is written pods: {failedTTL: 7d}" $key (keys $.keys | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}
{{- if not $matches }}{{ $faults = append $faults "it would match everything: want one of namespaces, namespaceSelector, labelSelector" }}{{ end }}
{{- first $faults | default "" }}
{{- end }}

{{/* The kinds in finishedOwners, at the top level and in overrides, with commas. */}}
{{- define "pod-cleanup.finishedOwners" -}}
{{- $kinds := list }}
{{- range prepend (.Values.overrides | default list) .Values }}
{{- with . }}{{ $kinds = append $kinds (join "," .finishedOwners | lower) }}{{ end }}
{{- end }}
{{- include "pod-cleanup.items" $kinds }}
{{- end }}
