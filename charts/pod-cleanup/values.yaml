# When to run, in cron syntax.
schedule: "*/15 * * * *"
# Only log what a real run would delete, and send no write. The chart then grants no permission to delete.
dryRun: false
# The namespaces to clean, as names or globs such as ci-*. If this is empty, all are cleaned.
namespaces: []
# The namespaces to leave alone, as names or globs such as kube-system. This wins over every other setting.
excludeNamespaces: []

# A TTL counts from when the object finished. Examples are 0, 90s, 15m, 36h, 7d, 2w, 1d12h or never.
pods:
  # How long to keep a pod that was evicted, preempted or shut down with its node.
  disruptedTTL: 15m
  # How long to keep any other pod that succeeded.
  succeededTTL: 1h
  # How long to keep any other pod that failed.
  failedTTL: 24h
  # How long to keep a Pending pod in which no container has ever started, unless it is a Job's. The least is 5m. A slow
  # image pull looks the same, so choose a long time.
  pendingTTL: never
  # Keep the pods of a finished Job until the Job is deleted. With false, the pod TTLs delete them, and the Job is kept.
  stayWithJob: true
  # Delete pods before their TTL if more finished pods than this would remain. Disrupted and succeeded pods are deleted
  # first. 0 turns this off.
  threshold: 0
jobs:
  # How long to keep a Job that succeeded and sets no TTL itself. Preview this first, because a tool may run a missing
  # Job again.
  succeededTTL: never
  # How long to keep a Job that failed and sets no TTL itself.
  failedTTL: never
  # How long to keep a CronJob's failed Job if a later run has succeeded.
  supersededTTL: never
  # How long to keep a Job none of whose pods has ever started a container. The least is 5m.
  pendingTTL: never

# Allow deleting the finished pods and Jobs of these kinds of owner. Write each as Kind.group, such as
# ScaledJob.keda.sh.
owners: []
# Allow deleting the pods and Jobs of these kinds of owner, once the owner has finished. Write each as Kind.group, such
# as TaskRun.tekton.dev. The chart grants permission to get those kinds.
finishedOwners: []
# Allow deleting the finished pods and Jobs that these deploy tools applied, such as helm. The next deploy may then run
# such a Job again. The entry hooks allows only the hooks of Helm and Argo CD. Some charts look up their hook Job at
# each start.
deployTools: []
# Other TTLs and owners for some namespaces, labels or causes, as a list such as [{name: payments, namespaces: [pay],
# pods: {failedTTL: 7d}}]. The first entry that matches an object applies.
overrides: []
# The longest TTL that an annotation or a Job's spec can set. With never, there is no limit. 0 does not turn it off, but
# makes every such TTL pass at once.
maxTTL: never
# The percentage of a count/jobs.batch quota to keep free, by deleting Jobs before their TTL. 0 turns this off.
quotaHeadroom: 0
# Clean only the namespaces that match this label selector, such as team=data.
namespaceSelector: ""
# Delete only the pods and Jobs that match this label selector, such as tier!=db. In YAML, quote a selector that begins
# with an exclamation mark.
labelSelector: ""
# Delete only the pods that match this field selector, such as status.phase=Failed. A due Job that has no pods is still
# deleted.
podFieldSelector: ""
# The most objects that one run deletes. Those that are refused or have changed do not count. With 0, there is no limit.
maxDeletions: 0

history:
  # Record what was deleted and why, for up to 14 days, in a ConfigMap. With null, this is on if rbac.create is true.
  enabled: null
  # Groups that may read the history and this release's CronJob, such as [developers]. The history names the deleted
  # pods and Jobs of every team.
  readers: []
log:
  # The log level: debug, info, warn or error. At debug, the log says why each object is kept.
  level: info
  # The log format: text or json. Text is coloured only on a terminal.
  format: text
  # Copy a container's termination message into the log and the history. Such a message can contain secrets.
  terminationMessages: false
pushgateway:
  # The Pushgateway to which a real run pushes its metrics, such as http://pushgateway.monitoring:9091. In the chart,
  # take a URL with a password from a Secret, with CLEANUP_PUSHGATEWAY_URL in extraEnv.
  url: ""
  # The job label of the pushed metrics. Give each release its own.
  job: pod-cleanup
prometheusRule:
  # Create alerts for the Prometheus Operator. They use kube-state-metrics, and also a run's metrics if pushgateway.url
  # is set. There are no alerts while dryRun or suspend is true.
  enabled: false
  # Labels by which your Prometheus finds rules, such as {release: prometheus}.
  labels: {}
  # The severity label of the alerts.
  severity: warning
  # The period, in seconds, in which the Pushgateway's alerts look for a successful run and a growing backlog. With null
  # or 3600, it is long enough for two runs of the schedule, and at least an hour.
  windowSeconds: null
dashboard:
  # Create a Grafana dashboard of a run's metrics, in a ConfigMap with the label grafana_dashboard: "1". It needs
  # pushgateway.url, and stays empty while dryRun is true.
  enabled: false
  # More labels for that ConfigMap, if your Grafana's sidecar looks for another label.
  labels: {}

# The schedule's time zone, such as Europe/Berlin. If this is empty, the control plane's is used. With a time zone,
# kube-state-metrics 2.15.0 to 2.19.0 crashes if its image has no zone data, as with Rancher's 2.17. Version 2.19.1
# fixes that.
timeZone: ""
# What happens if a run is still active when the next is due: Replace, Forbid or Allow. With Forbid, a run that was lost
# with its node blocks every later one.
concurrencyPolicy: Replace
# Start no new runs. With false, an upgrade does not resume a CronJob that was suspended with kubectl.
suspend: false
# Seconds after which Kubernetes kills a run. The run stops by itself at two thirds of this.
activeDeadlineSeconds: 900
# How many seconds late a run may start. With null, there is no limit.
startingDeadlineSeconds: null
# How many successful runs to keep, with their logs.
successfulJobsHistoryLimit: 3
# How many failed runs to keep.
failedJobsHistoryLimit: 3
# How many seconds to keep a finished run. With null, only the two history limits apply.
ttlSecondsAfterFinished: 86400

image:
  # The image, with no tag or digest. A released chart has its own registry here.
  repository: localhost/pod-cleanup
  # The image's tag. If this is empty, the chart's appVersion is used.
  tag: ""
  # The image's digest, such as sha256:..., which takes precedence over the tag. If you set another tag, the digest of a
  # released chart is not used.
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
# Secrets for a private registry, such as [{name: registry}].
imagePullSecrets: []

# The container's resources. The chart sets GOMEMLIMIT from the memory limit. If you lower the limit, lower the request
# too.
resources:
  requests:
    cpu: 100m
    memory: 100Mi
  limits:
    memory: 100Mi

serviceAccount:
  # Create a service account. With false, the pod uses the existing one that name gives.
  create: true
  # The name of the service account. If this is empty, it has the CronJob's name.
  name: ""
  # Annotations for the service account, such as {example.com/owner: platform}.
  annotations: {}
rbac:
  # Grant the permissions that these values need. With false, you must grant them yourself.
  create: true
  # Create a Role in each namespace that the value namespaces lists, and grant nothing cluster-wide. If that list is
  # empty, only the release's own namespace is cleaned.
  namespaced: false
  # Groups that may get this release's CronJob and nothing else, such as [developers] or ["system:authenticated"]. Their
  # own commands, such as explain, can then use the release's settings.
  viewers: []

# More environment variables for the container, such as [{name: NO_PROXY, value: .svc}].
extraEnv: []
# More volumes for the pod, such as [{name: ca, configMap: {name: private-ca}}].
extraVolumes: []
# Where the container mounts them, such as [{name: ca, mountPath: /ca}].
extraVolumeMounts: []
# More objects to install, such as a NetworkPolicy. A map is installed as it is, and a string is rendered as a Helm
# template.
extraObjects: []
# Replaces the chart's name in object names and labels.
nameOverride: ""
# Replaces the CronJob's whole name.
fullnameOverride: ""
# Labels for every object, such as {team: platform}.
commonLabels: {}
# Annotations for the CronJob, such as {argocd.argoproj.io/ignore-healthcheck: "true"}.
annotations: {}
# Labels for the pod. A mesh's sidecar would keep the Job from finishing.
podLabels:
  sidecar.istio.io/inject: "false"
# Annotations for the pod. The defaults let the cluster autoscaler remove its node, and keep Linkerd's sidecar out.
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
# The pod's priority class. If this is empty, the cluster's default is used.
priorityClassName: ""

# API requests a second, including lists and retries. auto starts at 50, grows to at most 2,000, and slows down when the
# API server does. It is the default of the command delete.
rate: 50
# How many requests can be sent at once after a pause.
burst: 50
# How many objects one list request asks for.
pageSize: 250
# The most objects that a run evaluates at a time, if they fit its memory. With more, it uses a temporary file.
maxObjects: 100000
spool:
  # The most that a run writes to its temporary file, such as 2Gi. The chart adds an emptyDir of this size. With 0,
  # there is no file and no volume, so a large backlog takes several runs.
  sizeLimit: 512Mi
