# The settings that delete before the TTL, and the metrics.
pods:
  threshold: 500
jobs:
  succeededTTL: 1d
  supersededTTL: 1h
quotaHeadroom: 20
pushgateway:
  url: http://pushgateway.monitoring:9091
