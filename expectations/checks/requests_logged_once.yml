kind: health
severity: warn
title: Each request is logged once
problem: Requests are logged twice
priority: 25
rule: >-
  No more than the threshold's share of a surface's requests repeat another's caller and items within
  50 ms. It takes 3 repeats, and more than the caller's repeats after a longer pause would explain.
threshold: 0.02
applies_with: [brief.week, search.week]
when_empty: The week has no request whose time is exact enough to show a repeat.
subject: surface
seen: >-
  {% for row in rows %}{{ row.repeated_requests | count }} of {{ row.requests | count }} logged
  {{ 'briefs' if row.surface == 'brief' else 'searches' }} repeat the one before, with the same caller and
  items, within {{ 'one second' if row.has_whole_seconds else '50 ms' }}. The first are
  {{ row.example | truncate(200, true) }}. {% endfor %}The week's counts are therefore upper bounds.
why: Either the log overstates use, or the agent really gets the same memories twice and pays for both.
advice: >-
  Find those two requests in the log. Look for a hook or logger that is registered twice, or a retry
  that takes a new request id.
sample: [surface, requests, repeated_requests, first_repeat_at, example]
expectations:
  request_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: unexplained_share, max_value: {$PARAMETER: requests_logged_once}}
