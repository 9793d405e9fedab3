groups:
  - name: tributary
    rules:
      - alert: TributaryDown
        expr: absent(up{job="tributary"} == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica of Tributary can be scraped.

      - alert: TributarySourceDown
        expr: min by (namespace, source) (tributary_source_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The source {{ $labels.source }} does not answer, so its pipelines give 503.

      - alert: TributaryReloadRefused
        expr: max by (namespace) (tributary_reload_failing) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The changed files are refused, and a new pod may not start. /q/health/ready says why.

      - alert: TributaryKeysRefused
        expr: max by (namespace) (tributary_keys_failing) == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The changed API keys are refused, so a revoked one may still work. The log says why.

      - alert: TributaryPipelinesBroken
        expr: max by (namespace) (tributary_pipelines{state="broken"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Pipelines no longer fit their sources' tables. /q/health/ready names them.

      # Requests that are refused, cancelled or abandoned are left out.
      - alert: TributaryRequestsFailing
        expr: |
          sum by (namespace, pipeline) (rate(tributary_errors_total{error_type=~"internal_error|data_source_error|schema_changed|query_execution_error|query_timeout|out_of_memory|out_of_disk"}[5m]))
            / sum by (namespace, pipeline) (rate(tributary_requests_total[5m])) > 0.05
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Over 5% of the requests for {{ $labels.pipeline }} fail.

      - alert: TributarySlowPipeline
        expr: histogram_quantile(0.95, sum by (namespace, pipeline, le) (rate(tributary_request_duration_seconds_bucket[5m]))) > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of the requests for {{ $labels.pipeline }} take more than 5 seconds.

      - alert: TributaryOverloaded
        expr: tributary_queries_queued > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Queries keep waiting for their turn on {{ $labels.instance }}.

      - alert: TributaryMemoryNearlyFull
        expr: tributary_memory_arrow_used_bytes / tributary_memory_arrow_limit_bytes > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Queries hold over 90% of the Arrow memory of {{ $labels.instance }}.
