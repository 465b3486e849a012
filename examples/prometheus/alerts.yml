# Alert rules for `warpmeter stat --prometheus FILE`.
groups:
  - name: warpmeter
    rules:
      - alert: GpuJobStalled
        expr: rate(warpmeter_run_launches_total[5m]) == 0 and warpmeter_run_finished == 0
        for: 5m
        annotations:
          summary: "{{ $labels.recording }} has launched no kernel for 10 minutes"
      - alert: GpuJobSlowed
        expr: >
          avg_over_time(warpmeter_run_step_seconds[10m])
            > 1.2 * quantile_over_time(0.5, warpmeter_run_step_seconds[3h])
          and warpmeter_run_finished == 0
        for: 10m
        annotations:
          summary: "The steps of {{ $labels.recording }} take over 20% longer than usual"
      - alert: GpuWaiting
        expr: warpmeter_run_idle_percent > 30 and ignoring (cause) warpmeter_run_finished == 0
        for: 15m
        annotations:
          summary: "The GPU of {{ $labels.recording }} is idle for {{ $value }}%: {{ $labels.cause }}"
      - alert: WarpmeterSilent
        expr: time() - warpmeter_run_timestamp_seconds > 300 and warpmeter_run_finished == 0
        annotations:
          summary: "warpmeter has stopped writing {{ $labels.recording }}"
