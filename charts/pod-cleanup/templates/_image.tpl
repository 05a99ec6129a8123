{{- define "pod-cleanup.image" -}}
{{- $image := .Values.image }}
{{- $tag := include "pod-cleanup.text" $image.tag | trim | default .Chart.AppVersion }}
{{- $ownTag := eq $tag .Chart.AppVersion }}
{{- /* make release records its digest as an annotation too, so that the digest does not override a tag that the user sets. */}}
{{- $digest := or $ownTag (ne (toString $image.digest) (index .Chart.Annotations "pod-cleanup/image-digest")) | ternary $image.digest "" }}
{{- /* The kubectl chart has people set the tag to their Kubernetes version. Ours has no such image, and every run would wait for it. */}}
{{- if and (not $ownTag) (not $digest) (regexMatch `^v?1\.[2-9]\d(\.\d+)?([@+-].*)?$` $tag)
  (eq $image.repository (include "pod-cleanup.ownRepository" .)) (ne (toString $image.pullPolicy) "Never") }}
{{- fail (printf "image.tag is %q, which looks like a version of kubectl: remove image from your values, and do not pass --reuse-values. For a build of your own with that tag, also set image.digest, another image.repository, or image.pullPolicy=Never" $tag) }}
{{- end }}
{{- $image.repository }}:{{ $tag }}{{ with $digest }}@{{ . }}{{ end }}
{{- end }}
