# The Grafana dashboard. templates/dashboard.yaml adds its title, and puts the release's selector in place of {RELEASE}.
schemaVersion: 39
tags: [kubernetes, pod-cleanup]
time: {from: now-24h, to: now}
refresh: 1m
templating:
  list:
    - {name: datasource, label: Prometheus, type: datasource, query: prometheus}
panels:
  - id: 1
    title: Time since the last good run
    description: A good run is one in which nothing went wrong. This looks back for a week.
    type: stat
    gridPos: {x: 0, "y": 0, w: 6, h: 8}
    datasource: &prometheus {type: prometheus, uid: "${datasource}"}
    fieldConfig:
      defaults: {unit: s, noValue: none, color: {mode: fixed, fixedColor: text}}
    options: {graphMode: none}
    targets:
      - refId: A
        instant: true
        expr: >-
          time() - max(
          pod_cleanup_last_run_timestamp_seconds{RELEASE} * pod_cleanup_last_run_success{RELEASE} > 0 or
          max_over_time((pod_cleanup_last_run_timestamp_seconds{RELEASE} * pod_cleanup_last_run_success{RELEASE})[7d:1m]) > 0)
  - id: 2
    title: Backlog
    description: What the last run left for the next one. If it keeps growing, raise rate or run more often.
    type: timeseries
    gridPos: {x: 6, "y": 0, w: 18, h: 8}
    datasource: *prometheus
    fieldConfig: &counts
      defaults: {unit: short, min: 0, decimals: 0, custom: {lineInterpolation: stepAfter, fillOpacity: 20, stacking: {mode: normal}}}
    targets:
      - {refId: A, legendFormat: "due, but not deleted yet", expr: "sum(pod_cleanup_last_run_remaining{RELEASE})"}
      - {refId: B, legendFormat: not looked at yet, expr: "sum(pod_cleanup_last_run_unjudged{RELEASE})"}
      - {refId: C, legendFormat: could not be deleted, expr: "sum(pod_cleanup_last_run_failed{RELEASE})"}
  - id: 3
    title: Finished pods and Jobs that are left, by namespace
    description: The 15 namespaces that have most. pod-cleanup explain NAMESPACE says why each stays.
    type: timeseries
    gridPos: {x: 0, "y": 8, w: 12, h: 9}
    datasource: *prometheus
    fieldConfig: *counts
    targets:
      - {refId: A, legendFormat: "{{namespace}}", expr: "topk(15, sum by (namespace) (pod_cleanup_last_run_left{RELEASE}))"}
  - id: 4
    title: Kept, by reason
    type: timeseries
    gridPos: {x: 12, "y": 8, w: 12, h: 9}
    datasource: *prometheus
    fieldConfig: *counts
    targets:
      - {refId: A, legendFormat: "{{reason}}", expr: "sum by (reason) (pod_cleanup_last_run_kept{RELEASE})"}
  - id: 5
    title: Deleted in each run, by namespace
    description: A value stands until the next run, so don't add them up over time.
    type: timeseries
    gridPos: {x: 0, "y": 17, w: 12, h: 9}
    datasource: *prometheus
    fieldConfig: *counts
    targets:
      - {refId: A, legendFormat: "{{namespace}}", expr: "topk(15, sum by (namespace) (pod_cleanup_last_run_deleted{RELEASE}))"}
  - id: 6
    title: Deleted in each run, by kind and outcome
    type: timeseries
    gridPos: {x: 12, "y": 17, w: 12, h: 9}
    datasource: *prometheus
    fieldConfig: *counts
    targets:
      - {refId: A, legendFormat: "{{kind}}, {{outcome}}", expr: "sum by (kind, outcome) (pod_cleanup_last_run_deleted{RELEASE})"}
