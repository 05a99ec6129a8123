{{/* Written by make generate: each variable's chart value, and the binary's default. */}}
{{- define "pod-cleanup.variables" -}}
DRY_RUN: {value: dryRun, default: "true", list: false}
NAMESPACES: {value: namespaces, default: "", list: true}
EXCLUDE_NAMESPACES: {value: excludeNamespaces, default: "", list: true}
PODS_DISRUPTED_TTL: {value: pods.disruptedTTL, default: "15m", list: false}
PODS_SUCCEEDED_TTL: {value: pods.succeededTTL, default: "1h", list: false}
PODS_FAILED_TTL: {value: pods.failedTTL, default: "24h", list: false}
PODS_PENDING_TTL: {value: pods.pendingTTL, default: "never", list: false}
PODS_STAY_WITH_JOB: {value: pods.stayWithJob, default: "true", list: false}
PODS_THRESHOLD: {value: pods.threshold, default: "0", list: false}
JOBS_SUCCEEDED_TTL: {value: jobs.succeededTTL, default: "never", list: false}
JOBS_FAILED_TTL: {value: jobs.failedTTL, default: "never", list: false}
JOBS_SUPERSEDED_TTL: {value: jobs.supersededTTL, default: "never", list: false}
JOBS_PENDING_TTL: {value: jobs.pendingTTL, default: "never", list: false}
OWNERS: {value: owners, default: "", list: true}
FINISHED_OWNERS: {value: finishedOwners, default: "", list: true}
DEPLOY_TOOLS: {value: deployTools, default: "", list: true}
OVERRIDES: {value: overrides, default: "", list: false}
MAX_TTL: {value: maxTTL, default: "never", list: false}
QUOTA_HEADROOM: {value: quotaHeadroom, default: "0", list: false}
NAMESPACE_SELECTOR: {value: namespaceSelector, default: "", list: false}
LABEL_SELECTOR: {value: labelSelector, default: "", list: false}
POD_FIELD_SELECTOR: {value: podFieldSelector, default: "", list: false}
MAX_DELETIONS: {value: maxDeletions, default: "0", list: false}
LOG_LEVEL: {value: log.level, default: "info", list: false}
LOG_FORMAT: {value: log.format, default: "text", list: false}
LOG_TERMINATION_MESSAGES: {value: log.terminationMessages, default: "false", list: false}
PUSHGATEWAY_URL: {value: pushgateway.url, default: "", list: false}
PUSHGATEWAY_JOB: {value: pushgateway.job, default: "pod-cleanup", list: false}
RATE: {value: rate, default: "50", list: false}
BURST: {value: burst, default: "50", list: false}
PAGE_SIZE: {value: pageSize, default: "250", list: false}
MAX_OBJECTS: {value: maxObjects, default: "100000", list: false}
SPOOL_SIZE_LIMIT: {value: spool.sizeLimit, default: "512Mi", list: false}
{{- end }}
