kind: health
severity: warn
title: Semantic search has time to spare
problem: Semantic search has little or no time to spare
priority: 28
rule: The p95 latency of semantic search leaves at least the threshold's share of the timeout.
threshold: 0.2
needs: [retrieval.time, retrieval.timeout]
seen: >-
  {% set row = rows[0] %}{% if row.is_p95_censored %}The semantic path needs more time than it is
  given, by an amount that the log cannot show: {{ row.censored_calls | things('call was', 'calls were') }}
  cut off.{% else %}The semantic path's 95th percentile is {{ '%.3g' % row.semantic_p95_s }} s, against
  a timeout of {{ '%g' % row.timeout_s }} s.{% endif %}
why: A store that grows a little, or a cold start, then turns semantic search off without an error.
advice: Raise the timeout until no call is cut off, measure again, and leave a margin above the result.
sample: [timeout_s, semantic_p95_s, censored_calls]
expectations:
  check_timeout_headroom:
    - type: expect_column_values_to_be_between
      kwargs: {column: headroom_share, min_value: {$PARAMETER: timeout_headroom}}
