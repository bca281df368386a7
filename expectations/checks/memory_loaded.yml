kind: health
severity: warn
title: Sessions are given their memory
problem: Sessions are running without their memory
priority: 5
answers: recall
applies_with: [sessions]
rule: >-
  Fewer than the threshold's number of sessions began without the memory file, counting the latest
  ones in a row, or the week's where they are a third of it. Sessions from before the file do not count.
threshold: 3
needs: [sessions]
when_empty: The store has no index file, or too few sessions have begun since it was written.
seen: >-
  {% set row = rows[0] %}{% if not row.sessions_with_memory %}No session on record has been given the
  memory file: {{ row.missed_sessions | things('session') }} ran without it since {{ row.first_day }}.{%
  elif row.has_stopped %}The memory file stopped loading on {{ row.first_day }}. It was missing from
  the last {{ row.missed_sessions | things('session') }}.{% else %}{{ row.missed_sessions | count }} of the
  week's {{ row.week_sessions | things('session') }} began without the memory file, the first on
  {{ row.first_day }}.{% endif %}
why: The agent starts with none of what it has saved, and nothing tells it or you.
advice: >-
  Start a session and ask the agent what its memory file says. If it cannot tell, see what changed on
  that day: an upgrade, a plug-in, a setting or variable that turns memory off, or a moved folder.
sample: [first_day, missed_sessions, week_sessions]
expectations:
  check_memory_loaded:
    - type: expect_column_values_to_be_between
      kwargs: {column: missed_sessions, max_value: {$PARAMETER: memory_loaded}, strict_max: true}
