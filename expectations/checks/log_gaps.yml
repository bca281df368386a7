kind: health
severity: warn
title: Every day has traffic
problem: A log is empty for a whole day
priority: 20
rule: >-
  No whole day is empty in a log whose median day has at least the threshold's number of requests.
  A weekday that has never had traffic is exempt from its second occurrence on.
threshold: 4
when_empty: No log has both 3 days of traffic to go by and a whole day in this week, or it is light and empty all week.
subject: weekday
seen: >-
  The {{ rows | map(attribute='surface') | unique | join(' and ') }} log has no row
  {% set days = rows | map(attribute='day') | unique | list -%}
  {{ 'in the whole week' if days | length == 7 and rows | length % 7 == 0 else 'on ' ~ days | join(', ') }}, where a usual day has
  {{ rows[0].missing_requests | things('request') }}.
why: Either agents went without memory, or the log failed silently and this week's figures are too low.
advice: Check that the service ran and could write its log. List days off as exceptions, such as Sunday.
sample: [surface, day, weekday, missing_requests]
sample_order: day, surface
expectations:
  check_log_gaps:
    - type: expect_column_values_to_be_between
      kwargs: {column: missing_requests, max_value: {$PARAMETER: log_gaps}, strict_max: true}
