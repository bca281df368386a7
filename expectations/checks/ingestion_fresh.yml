kind: health
severity: warn
title: Every regular feed still adds items
problem: A feed has stopped adding items
priority: 20
rule: >-
  No feed has added nothing for longer than both the threshold, in days, and twice its longest
  pause. A feed is a path prefix whose last 5 to 14 days with new items are at most 8 days apart.
  After 60 days with nothing new, it counts as retired.
threshold: 3
needs: [corpus]
when_empty: No path prefix has gained items regularly enough to be missed.
subject: path_prefix
alerts_per_subject: true
seen: >-
  Nothing new has come under {{ rows[0].path_prefix }} for {{ rows[0].silent_days | count }} days
  {%- if rows | length > 1 %}, and {{ (rows | length - 1) | things('other prefix', 'other prefixes') }}
  also stopped{% endif %}.
why: A job can succeed and ingest nothing. Agents then get old memories, and age windows empty.
advice: Check what the job wrote, not its exit status. If the feed was retired, list its prefix as an exception.
sample: [path_prefix, last_item_at, silent_days, longest_pause_days, active_days]
sample_order: active_days desc, path_prefix
