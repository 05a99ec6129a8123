# For promtool. A sample stands for five minutes, and the window is an hour.
rule_files: [rules.yaml]
tests:
  - name: good runs, one bad run among them, and a backlog that shrinks
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1+300x36}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 1x11 0x2 1x21}
      - {series: 'pod_cleanup_last_run_failed{job="pod-cleanup"}', values: 0x11 7x2 0x21}
      - {series: 'pod_cleanup_last_run_remaining{job="pod-cleanup"}', values: 0x11 900-30x24}
      - {series: 'pod_cleanup_last_run_unjudged{job="pod-cleanup"}', values: 0x36}
      - {series: 'pod_cleanup_last_run_failed{job="another-release"}', values: 7x36}
    promql_expr_test:
      - {eval_time: 3h, expr: 'count_over_time(ALERTS{alertstate="firing"}[3h])', exp_samples: []}

  - name: the runs stop after 30 minutes, and the Pushgateway keeps the last one
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1+300x6 1801x30}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 1x36}
    promql_expr_test:
      - {eval_time: 100m, expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', exp_samples: []}
      - {eval_time: 110m, expr: *firing, exp_samples: [&noGoodRun {labels: '{alertname="PodCleanupNoGoodRun"}', value: 1}]}

  - name: every run fails from 30 minutes on
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1+300x36}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 1x5 0x30}
      - {series: 'pod_cleanup_last_run_failed{job="pod-cleanup"}', values: 0x5 3x30}
    promql_expr_test:
      - {eval_time: 55m, expr: *firing, exp_samples: []}
      - {eval_time: 65m, expr: *firing, exp_samples: [&failing {labels: '{alertname="PodCleanupDeletionsFailing"}', value: 1}]}
      - {eval_time: 110m, expr: *firing, exp_samples: [*failing, *noGoodRun]}

  - name: nothing was ever pushed
    interval: 5m
    promql_expr_test:
      - {eval_time: 25m, expr: *firing, exp_samples: []}
      - {eval_time: 35m, expr: *firing, exp_samples: [*noGoodRun]}

  - name: the backlog keeps growing, past what fits in one batch
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1+300x36}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 1x36}
      - {series: 'pod_cleanup_last_run_remaining{job="pod-cleanup"}', values: 0+100x9 1000x27}
      - {series: 'pod_cleanup_last_run_unjudged{job="pod-cleanup"}', values: 0x9 0+100x27}
    promql_expr_test:
      - {eval_time: 70m, expr: *firing, exp_samples: []}
      - {eval_time: 80m, expr: *firing, exp_samples: [&growing {labels: '{alertname="PodCleanupBacklogGrowing"}', value: 1}]}

  - name: the backlog gains 40,000 each hour, and loses 5,000 in each run
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1+300x36}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 1x36}
      - series: 'pod_cleanup_last_run_remaining{job="pod-cleanup"}'
        values: 35000x2 30000x2 25000x2 20000x2 55000x2 50000x2 45000x2 40000x2 75000x2 70000x2 65000x2 60000x3
      - {series: 'pod_cleanup_last_run_unjudged{job="pod-cleanup"}', values: 0x36}
    promql_expr_test:
      - {eval_time: 80m, expr: *firing, exp_samples: [*growing]}
      - {eval_time: 175m, expr: *firing, exp_samples: [*growing]}

  - name: no run gets through a backlog that stays the same
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1+300x36}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 1x36}
      - {series: 'pod_cleanup_last_run_remaining{job="pod-cleanup"}', values: 0x36}
      - {series: 'pod_cleanup_last_run_unjudged{job="pod-cleanup"}', values: 9000x36}
    promql_expr_test:
      - {eval_time: 80m, expr: *firing, exp_samples: [*growing]}

  - name: someone suspends the CronJob with kubectl after a failed run
    interval: 5m
    input_series:
      - {series: 'pod_cleanup_last_run_timestamp_seconds{job="pod-cleanup"}', values: 1x36}
      - {series: 'pod_cleanup_last_run_success{job="pod-cleanup"}', values: 0x36}
      - {series: 'pod_cleanup_last_run_failed{job="pod-cleanup"}', values: 3x36}
      - {series: 'kube_cronjob_spec_suspend{namespace="ops",cronjob="r-pod-cleanup"}', values: 0x17 1x18}
      - {series: 'kube_cronjob_spec_suspend{namespace="ops",cronjob="another"}', values: 1x36}
    promql_expr_test:
      - {eval_time: 85m, expr: *firing, exp_samples: [*failing, *noGoodRun]}
      - {eval_time: 3h, expr: *firing, exp_samples: []}
