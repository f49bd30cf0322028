# Prometheus rules, explained in docs/monitoring.md. Each `job` is taken to be one registry.
groups:
  - name: eventry
    rules:
      - alert: EventryAbsent
        expr: absent(eventry_sequence)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Eventry node can be scraped.

      - alert: EventryDatabaseDown
        expr: eventry_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database. Writes fail."

      - alert: EventryWritesRefused
        expr: eventry_database_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: >-
            The database refuses the writes of {{ $labels.instance }}: its disk is full, it is read-only, or
            a right is missing. /health/ready says which.

      - alert: EventryStale
        expr: eventry_sequence_age_seconds > 300
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} answers from a state that is over 5 minutes old."

      # Nodes are scraped at different moments, so each is held to what was known earlier.
      - alert: EventryNodeBehind
        expr: eventry_sequence < on (job) group_left max by (job) (eventry_sequence offset 2m)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} lacks changes that another node has."

      - alert: EventryNodeOutOfService
        expr: eventry_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot honour what is stored. /health/ready says why."

      - alert: EventryServerErrors
        expr: >-
          sum by (job) (rate(eventry_http_requests_total{status=~"5.."}[5m]))
          / sum by (job) (rate(eventry_http_requests_total{route!~"/health/.*|/metrics"}[5m]))
          > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 5xx."

      - alert: EventrySlowValidation
        expr: >-
          histogram_quantile(0.99, sum by (job, le)
          (rate(eventry_http_request_duration_seconds_bucket{route="/api/v1/validate"}[5m])))
          > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of single events take more than 100 ms to validate.

      - alert: EventryInvalidEvents
        expr: >-
          sum by (job, event_type) (rate(eventry_verdicts_total{verdict="invalid"}[5m]))
          / sum by (job, event_type) (rate(eventry_verdicts_total[5m]))
          > 0.05 and on (job, event_type)
          sum by (job, event_type) (increase(eventry_verdicts_total{verdict="invalid"}[5m])) >= 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the events of
            {{ or $labels.event_type "no declared type" }} are invalid.

      - alert: EventryDeprecatedInUse
        expr: sum by (job, event_type, version) (rate(eventry_deprecated_events_total[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: "Deprecated events of {{ $labels.event_type }} are still being sent."

      - alert: EventryDeliveriesFailing
        expr: sum by (job) (increase(eventry_deliveries_total{outcome!="delivered"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A subscription has not been taking its change events for half an hour.

      - alert: EventryDeadLetters
        expr: sum by (job) (increase(eventry_deliveries_total{outcome="dead_letter"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A change event has used up its attempts.
