rule_files: [../../examples/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'warpmeter_run_launches_total{recording="hung"}', values: 0+100x5 500x30}
      - {series: 'warpmeter_run_finished{recording="hung"}', values: 0x35}
      - {series: 'warpmeter_run_launches_total{recording="done"}', values: 500x35}
      - {series: 'warpmeter_run_finished{recording="done"}', values: 1x35}
      - {series: 'warpmeter_run_idle_percent{recording="hung", cause="input"}', values: 40x35}
      - {series: 'warpmeter_run_idle_percent{recording="done", cause="input"}', values: 40x35}
    alert_rule_test:
      - {eval_time: 5m, alertname: GpuJobStalled}
      - eval_time: 20m
        alertname: GpuJobStalled
        exp_alerts:
          - exp_labels: {recording: hung}
            exp_annotations: {summary: hung has launched no kernel for 10 minutes}
      - eval_time: 20m
        alertname: GpuWaiting
        exp_alerts:
          - exp_labels: {recording: hung, cause: input}
            exp_annotations: {summary: "The GPU of hung is idle for 40%: input"}
