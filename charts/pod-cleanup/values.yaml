# When to run, in cron syntax.
schedule: "*/15 * * * *"
# Only log what would be deleted. The release then gets no right to delete.
dryRun: false
# Names or globs to clean, such as [staging, "ci-*"]. []: all.
namespaces: []
# Names or globs to leave alone, such as [kube-system]. It wins over namespaces.
excludeNamespaces: []

# A TTL counts from when the object ended: 0, 90s, 15m, 36h, 7d, 2w, 1d12h or never.
pods:
  # For pods that were evicted, preempted or shut down with their node.
  disruptedTTL: 15m
  # For other pods that succeeded.
  succeededTTL: 1h
  # For other pods that failed.
  failedTTL: 24h
  # For Pending pods, other than a Job's, in which no container has ever started. 5m or more, or never.
  # An image that takes longer than this to pull looks like one that never starts.
  pendingTTL: never
  # Keep the pods of a finished Job until the Job is deleted. With false, the pod TTLs delete them, and the Job stays.
  stayWithJob: true
  # Where more finished pods than this would remain, disrupted and then succeeded ones go early.
  # A failed pod goes early only where this many newer failed ones would remain. 0: off.
  threshold: 0
jobs:
  # For complete Jobs that state no TTL. Preview it first: a missing Job may be run again.
  succeededTTL: never
  # For failed Jobs that state no TTL.
  failedTTL: never
  # For a CronJob's failed Job, once a later run has succeeded.
  supersededTTL: never
  # For Jobs none of whose pods has ever started a container. 5m or more, or never.
  pendingTTL: never

# More owner kinds whose finished children may go, such as [ScaledJob.keda.sh].
owners: []
# Owner kinds whose children may go once the owner has finished, such as [TaskRun.tekton.dev].
# The release gets the right to get those kinds.
finishedOwners: []
# Allow deleting the finished pods and Jobs that these deploy tools applied, such as [helm]. The next deploy may then run
# such a Job again. [hooks] allows only the hooks of Helm and Argo CD. Some charts look up their hook Job at each start.
deployTools: []
# Other TTLs and owners for some objects. The first entry that matches applies, such as
# [{name: payments, namespaces: ["pay-*"], pods: {failedTTL: 7d}}]. At most 200.
overrides: []
# The longest TTL that an annotation or a Job's spec may state. never: no limit. 0 makes all of those due at once.
maxTTL: never
# The percentage of a count/jobs.batch quota to keep free, by deleting Jobs before the TTLs above. 0: off.
quotaHeadroom: 0
# A label selector for namespaces, such as "team=data". Empty: all.
namespaceSelector: ""
# A label selector for pods and Jobs, in quotes, such as "tier!=db" or "!retain". Empty: all.
labelSelector: ""
# A field selector for the pods that a run may delete, such as "status.phase=Failed". Empty: all.
# It limits pods only: a due Job with no pods still goes.
podFieldSelector: ""
# A run deletes no more than this many. What is refused or has changed is not counted. 0: no cap.
maxDeletions: 0

history:
  # Record what was deleted and why, for up to 14 days, in a ConfigMap. null: on, if rbac.create is.
  enabled: null
  # Groups that may read the history and this release's CronJob, such as [developers]. Empty: none.
  # The history names the deleted pods and Jobs of every team.
  readers: []
log:
  # debug, info, warn or error. debug says why each object stays.
  level: info
  # text or json.
  format: text
  # Copy a container's termination message into the log and the history. It can hold secrets.
  terminationMessages: false
pushgateway:
  # Where a real run pushes its metrics, such as http://pushgateway.monitoring:9091. Empty: nowhere.
  # For a URL with a password, set CLEANUP_PUSHGATEWAY_URL from a Secret in extraEnv instead.
  url: ""
  # The job label of those metrics. Give each release its own.
  job: pod-cleanup
prometheusRule:
  # Alerts for the Prometheus Operator: from kube-state-metrics, and with pushgateway.url from a run's metrics too.
  # There are none while dryRun or suspend is true.
  enabled: false
  # Labels by which your Prometheus finds rules, such as {release: prometheus}.
  labels: {}
  # The severity label of the alerts.
  severity: warning
  # Seconds over which the Pushgateway's alerts look for a good run and a growing backlog.
  # null or 3600: long enough for two runs of the schedule, and at least an hour.
  windowSeconds: null
dashboard:
  # A Grafana dashboard of a run's metrics, in a ConfigMap with the label grafana_dashboard: "1".
  # It needs pushgateway.url, and stays empty while dryRun is true.
  enabled: false
  # More labels for it, if your Grafana's sidecar looks for another.
  labels: {}

# The schedule's time zone, such as Europe/Berlin. Empty: the control plane's. kube-state-metrics 2.15.0 to 2.19.0
# crashes on it where its image has no zone data, as Rancher's 2.17 has none. 2.19.1 doesn't.
timeZone: ""
# What happens where a run is still there when the next is due: Replace, Forbid or Allow.
# Under Forbid, a run that was lost with its node blocks every later one.
concurrencyPolicy: Replace
# Start no new runs. With false, an upgrade does not resume a CronJob that was suspended with kubectl.
suspend: false
# Seconds after which Kubernetes kills a run. The run stops by itself at two thirds of this.
activeDeadlineSeconds: 900
# Seconds by which a run may start late. null: no limit.
startingDeadlineSeconds: null
# How many good runs to keep, with their logs.
successfulJobsHistoryLimit: 3
# How many failed runs to keep.
failedJobsHistoryLimit: 3
# Seconds for which a finished run is kept. null: only the history limits apply.
ttlSecondsAfterFinished: 86400

image:
  # The image, with no tag or digest. A released chart has its own registry here.
  repository: localhost/pod-cleanup
  # The image's tag. Empty: the chart's appVersion.
  tag: ""
  # sha256:..., which wins over the tag. A released chart's own is dropped if you set another tag.
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
# Secrets for a private registry, such as [{name: registry}].
imagePullSecrets: []

# GOMEMLIMIT follows the memory limit. If you lower the limit, lower the request too.
resources:
  requests:
    cpu: 100m
    memory: 100Mi
  limits:
    memory: 100Mi

serviceAccount:
  # Create a service account. false: use the one in name.
  create: true
  # Its name. Empty: the CronJob's.
  name: ""
  # Annotations for it, such as {example.com/owner: platform}.
  annotations: {}
rbac:
  # Grant the rights that these values need. false: grant them yourself.
  create: true
  # Make a Role in each of namespaces (empty: the release's own), and nothing cluster-wide.
  namespaced: false
  # Groups that may get this release's CronJob and nothing else, such as [developers] or ["system:authenticated"].
  # They can then ask pod-cleanup about their own namespaces by the release's settings. Empty: none.
  viewers: []

# More variables for the container, such as [{name: NO_PROXY, value: .svc}].
extraEnv: []
# More volumes for the pod, such as [{name: ca, configMap: {name: private-ca}}].
extraVolumes: []
# Where the container mounts them, such as [{name: ca, mountPath: /ca}].
extraVolumeMounts: []
# More objects to install, such as a NetworkPolicy. An object is taken as it is, and a string as a Helm template.
extraObjects: []
# Replaces the chart's name in object names and labels.
nameOverride: ""
# Replaces the CronJob's whole name.
fullnameOverride: ""
# Labels for every object, such as {team: platform}.
commonLabels: {}
# Annotations for the CronJob, such as {argocd.argoproj.io/ignore-healthcheck: "true"}.
annotations: {}
# Labels for the pod. A mesh's sidecar would keep the Job alive for ever.
podLabels:
  sidecar.istio.io/inject: "false"
# Annotations for the pod. It never keeps a node from being scaled down.
podAnnotations:
  cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
  linkerd.io/inject: disabled
  sidecar.istio.io/inject: "false"
# The pod's security context. There is no runAsUser, because OpenShift assigns one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
# The container's security context.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
# Node labels for the pod, such as {cloud.google.com/compute-class: Balanced}.
nodeSelector: {}
# Tolerations for the pod, such as [{key: spot, operator: Exists}].
tolerations: []
# The pod's affinity, as in its spec.
affinity: {}
# The pod's priority class. Empty: the cluster's default.
priorityClassName: ""

# API requests a second.
rate: 50
# Requests that may go at once after a pause.
burst: 50
# Objects in one list request.
pageSize: 250
# The most objects that a run judges at a time, if they fit its memory. With more, it uses a temporary file.
maxObjects: 100000
spool:
  # The size of the emptyDir at /tmp, where a run puts the objects that don't fit its memory, such as 512Mi or 2Gi.
  # A run stays under it. 0: no volume and no file, so a flood takes several runs.
  sizeLimit: 512Mi
