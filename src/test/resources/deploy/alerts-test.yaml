# For promtool. Each alert is checked once when it must be silent, and once when it must fire.
rule_files:
  - ../../../../k8s/monitoring/alerts.yaml

tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - series: 'up{job="tributary",instance="a"}'
        values: 0x20
      - series: 'up{job="tributary",instance="b"}'
        values: 1x9 0x10
    alert_rule_test:
      - {alertname: TributaryDown, eval_time: 9m}
      - alertname: TributaryDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of Tributary can be scraped.

  - name: a source that one replica cannot reach is down, once that lasts
    interval: 1m
    input_series:
      - series: 'tributary_source_up{source="cpu",instance="a"}'
        values: 1 0 1 0x10
      - series: 'tributary_source_up{source="cpu",instance="b"}'
        values: 1x13
      - series: 'tributary_source_up{source="users",instance="a"}'
        values: 1x13
    alert_rule_test:
      - {alertname: TributarySourceDown, eval_time: 4m}
      - alertname: TributarySourceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, source: cpu}
            exp_annotations:
              summary: The source cpu does not answer, so its pipelines give 503.

  - name: files that stay refused
    interval: 1m
    input_series:
      - series: 'tributary_reload_failing{instance="a"}'
        values: 0 1x10
    alert_rule_test:
      - {alertname: TributaryReloadRefused, eval_time: 4m}
      - alertname: TributaryReloadRefused
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The changed files are refused, and a new pod may not start. /q/health/ready says why.

  - name: refused keys are urgent
    interval: 1m
    input_series:
      - series: tributary_keys_failing
        values: 0 0 1x5
    alert_rule_test:
      - {alertname: TributaryKeysRefused, eval_time: 2m}
      - alertname: TributaryKeysRefused
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The changed API keys are refused, so a revoked one may still work. The log says why.

  - name: broken pipelines count and waiting ones do not
    interval: 1m
    input_series:
      - series: 'tributary_pipelines{state="waiting"}'
        values: 2x20
      - series: 'tributary_pipelines{state="broken"}'
        values: 0x9 1x10
    alert_rule_test:
      - {alertname: TributaryPipelinesBroken, eval_time: 9m}
      - alertname: TributaryPipelinesBroken
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Pipelines no longer fit their sources' tables. /q/health/ready names them.

  - name: timeouts count and bad parameters do not
    interval: 1m
    input_series:
      - series: 'tributary_requests_total{pipeline="a",status="success"}'
        values: 0+90x20
      - series: 'tributary_requests_total{pipeline="a",status="error"}'
        values: 0+10x20
      - series: 'tributary_errors_total{pipeline="a",error_type="query_timeout"}'
        values: 0+10x20
      - series: 'tributary_requests_total{pipeline="b",status="error"}'
        values: 0+100x20
      - series: 'tributary_errors_total{pipeline="b",error_type="parameter_validation_error"}'
        values: 0+100x20
    alert_rule_test:
      - {alertname: TributaryRequestsFailing, eval_time: 4m}
      - alertname: TributaryRequestsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: a}
            exp_annotations:
              summary: Over 5% of the requests for a fail.

  - name: a tenth of the requests being slow counts and a hundredth does not
    interval: 1m
    input_series:
      - series: 'tributary_request_duration_seconds_bucket{pipeline="a",le="5.0"}'
        values: 0+90x20
      - series: 'tributary_request_duration_seconds_bucket{pipeline="a",le="10.0"}'
        values: 0+100x20
      - series: 'tributary_request_duration_seconds_bucket{pipeline="a",le="+Inf"}'
        values: 0+100x20
      - series: 'tributary_request_duration_seconds_bucket{pipeline="b",le="5.0"}'
        values: 0+99x20
      - series: 'tributary_request_duration_seconds_bucket{pipeline="b",le="10.0"}'
        values: 0+100x20
      - series: 'tributary_request_duration_seconds_bucket{pipeline="b",le="+Inf"}'
        values: 0+100x20
    alert_rule_test:
      - {alertname: TributarySlowPipeline, eval_time: 9m}
      - alertname: TributarySlowPipeline
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: a}
            exp_annotations:
              summary: Over 5% of the requests for a take more than 5 seconds.

  - name: a queue that stays
    interval: 1m
    input_series:
      - series: 'tributary_queries_queued{instance="a"}'
        values: 9 9 0 3x10
    alert_rule_test:
      - {alertname: TributaryOverloaded, eval_time: 6m}
      - alertname: TributaryOverloaded
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Queries keep waiting for their turn on a.

  - name: memory that stays full
    interval: 1m
    input_series:
      - series: 'tributary_memory_arrow_used_bytes{instance="a"}'
        values: 80x9 95x10
      - series: 'tributary_memory_arrow_limit_bytes{instance="a"}'
        values: 100x20
    alert_rule_test:
      - {alertname: TributaryMemoryNearlyFull, eval_time: 9m}
      - alertname: TributaryMemoryNearlyFull
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Queries hold over 90% of the Arrow memory of a.
