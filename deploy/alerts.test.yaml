# promtool test rules deploy/alerts.test.yaml
#
# Each case lists all the alerts that fire, so it also shows that the others stay quiet.
rule_files: [alerts.yaml]
tests:
  - name: a busy registry whose nodes are scraped a moment apart
    interval: 1m
    input_series:
      - {series: 'eventry_sequence{job="a",instance="1"}', values: 10+5x20}
      - {series: 'eventry_sequence{job="a",instance="2"}', values: 12+5x20}
      - {series: 'eventry_sequence{job="b",instance="3"}', values: 900+0x20}
      - {series: 'eventry_database_up{job="a",instance="1"}', values: 1+0x19 0}
      - {series: 'eventry_http_requests_total{route="/subjects",status="200"}', values: 0+1000x20}
      - {series: 'eventry_http_requests_total{route="/subjects",status="422"}', values: 0+1000x20}
      - {series: 'eventry_http_requests_total{route="/subjects",status="503"}', values: 0+1x20}
      - {series: 'eventry_verdicts_total{event_type="rare",verdict="invalid"}', values: 0+1x20}
      - {series: 'eventry_deprecated_events_total{event_type="old",version="1"}', values: 7+0x20}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 20m}

  - name: a node cannot honour what is stored
    interval: 1m
    input_series:
      - {series: eventry_sequence, values: 10+0x5}
      - {series: eventry_database_up, values: 1+0x5}
      - {series: eventry_ready, values: 1 0+0x4}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="EventryNodeOutOfService"}', value: 1}]

  - name: no node is left
    interval: 1m
    input_series:
      - {series: eventry_sequence, values: 1 1 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="EventryAbsent"}', value: 1}]

  - name: the disk is full
    interval: 1m
    input_series:
      - {series: eventry_sequence, values: 10+0x5}
      - {series: eventry_database_up, values: 1+0x5}
      - {series: eventry_database_writable, values: 1 0+0x4}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="EventryWritesRefused"}', value: 1}]

  - name: one node loses the database
    interval: 1m
    input_series:
      - {series: 'eventry_sequence{job="a",instance="1"}', values: 10+1x20}
      - {series: 'eventry_sequence{job="a",instance="2"}', values: 10+0x20}
      - {series: 'eventry_database_up{job="a",instance="2"}', values: 0+0x20}
      - {series: 'eventry_sequence_age_seconds{job="a",instance="2"}', values: 0+60x20}
      - {series: 'eventry_http_requests_total{route="/health/live",status="200"}', values: 0+999x20}
      - {series: 'eventry_http_requests_total{route="/subjects",status="503"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="EventryDatabaseDown"}', value: 1}
          - {labels: '{alertname="EventryStale"}', value: 1}
          - {labels: '{alertname="EventryNodeBehind"}', value: 1}
          - {labels: '{alertname="EventryServerErrors"}', value: 1}

  - name: producers send slow, invalid and deprecated events
    interval: 1m
    input_series:
      - {series: eventry_sequence, values: 1+0x20}
      - series: 'eventry_http_request_duration_seconds_bucket{route="/api/v1/validate",le="0.1"}'
        values: 0+90x20
      - series: 'eventry_http_request_duration_seconds_bucket{route="/api/v1/validate",le="0.5"}'
        values: 0+100x20
      - series: 'eventry_http_request_duration_seconds_bucket{route="/api/v1/validate",le="+Inf"}'
        values: 0+100x20
      - {series: 'eventry_verdicts_total{event_type="order",verdict="valid"}', values: 0+90x20}
      - {series: 'eventry_verdicts_total{event_type="order",verdict="invalid"}', values: 0+10x20}
      - {series: 'eventry_verdicts_total{verdict="invalid"}', values: 0+10x20}
      - {series: 'eventry_deprecated_events_total{event_type="order",version="1"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="EventrySlowValidation"}', value: 1}
          - {labels: '{alertname="EventryInvalidEvents"}', value: 2}
          - {labels: '{alertname="EventryDeprecatedInUse"}', value: 1}
    alert_rule_test:
      - alertname: EventryInvalidEvents
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, event_type: order}
            exp_annotations: {summary: 10% of the events of order are invalid.}
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 100% of the events of no declared type are invalid.}

  - name: a receiver stays down
    interval: 1m
    input_series:
      - {series: eventry_sequence, values: 1+0x40}
      - {series: 'eventry_deliveries_total{outcome="retry"}', values: 0+1x40}
      - {series: 'eventry_deliveries_total{outcome="dead_letter"}', values: 0+0x39 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="EventryDeliveriesFailing"}', value: 1}
          - {labels: '{alertname="EventryDeadLetters"}', value: 1}
