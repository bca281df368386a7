kind: health
severity: warn
title: Every regular feed still adds items
problem: >-
  {% if rows | selectattr('is_whole_store') | list %}New memories have stopped arriving{% else
  %}{{ rows | length | things('feed') }} of new memories {{ 'has' if rows | length == 1 else 'have' }}
  stopped{% endif %}
priority: 20
rule: >-
  No feed has added nothing for longer than both the threshold, in days, and twice its longest
  pause. A feed is a path prefix, or the whole store, whose last 5 to 14 days with new items are at
  most 8 days apart. Users' folders count as one feed, and a prefix that rests on one of several owners is no
  feed. A system whose logs show no use since is idle, and passes. After 60 days, a feed is judged
  only while the system is in use, and a prefix counts as retired if it ran for under 14 days, if a
  new feed followed it, or after a year.
threshold: 3
needs: [corpus]
when_empty: No feed has gained items regularly enough to be missed, or none has for months and nothing shows the system in use.
subject: path_prefix
former_subjects: {(none): [(whole store), (no path)]}
alerts_per_subject: true
seen: >-
  {{ {'(whole store)': 'Nothing new has been stored', '(no path)': 'Nothing new without a path has been stored'}.get(
  rows[0].path_prefix, 'Nothing new has come under ' ~ rows[0].path_prefix) }} for {{ rows[0].silent_days | count }} days,
  since {{ rows[0].last_item_at[:10] }}
  {%- if rows | length > 1 %}, and {{ (rows | length - 1) | things('other feed') }}
  also stopped{% endif %}.
why: A job can succeed and ingest nothing. Agents then get old memories, and age windows empty.
advice: >-
  Look at what changed on that day in the job or hook that writes memories. Check what it wrote, not
  its exit status. If the feed was retired, list it as an exception.
sample: [path_prefix, last_item_at, silent_days, longest_pause_days, active_days]
sample_order: active_days desc, path_prefix
expectations:
  check_ingestion_fresh:
    - type: expect_column_values_to_be_between
      kwargs: {column: overdue_days, max_value: {$PARAMETER: ingestion_fresh}}
