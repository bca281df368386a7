kind: health
severity: warn
title: Every column and counter is still written
problem: A column or counter is no longer written
priority: 30
rule: >-
  No log column, score column, access counter or delivery log has gone unwritten for more days than
  the threshold while the system was in use.
threshold: 5
when_empty: No log shows the system at work.
subject: instrument
alerts_per_subject: true
seen: >-
  No longer written:
  {% for row in rows %}{{ row.instrument }} ({{ row.silent_days | count }} days){{ ', ' if not loop.last }}{% endfor %}.
why: No error shows when such writes stop, but every figure and score that uses them goes stale.
advice: Look at what was deployed when it stopped. If it was retired, list it as an exception.
sample: [instrument, last_written_at, silent_days, rows_since]
