kind: health
severity: warn
title: The agent opens its items
problem: The agent never opens the files that the index lists
priority: 15
applies_with: [sessions]
rule: >-
  Some item has been opened, once the threshold's number of sessions have been told of 3 or more, from
  at least 3 days ago. Where one has, the last read is within 100 sessions or 28 days.
threshold: 20
needs: [sessions, corpus]
when_empty: Too few items or sessions to tell whether the agent reads them.
seen: >-
  {% set row = rows[0] %}{{ row.sessions_without_read | things('session') }} since {{ row.first_day }} were
  given the index, and none opened any of the {{ row.records | things('item') }}.{% if row.last_read_day %}
  The last read was on {{ row.last_read_day }}.{% endif %}
why: The agent sees one line about each item. What the files themselves say never reaches it.
advice: >-
  Put what must always be known in its line of the index. Reword the other lines to say when to open
  the file, and tell the agent in its instructions to read the matching file before it starts a task.
sample: [first_day, sessions_without_read, records, last_read_day]
expectations:
  check_records_read:
    - type: expect_column_values_to_be_between
      kwargs: {column: sessions_without_read, max_value: {$PARAMETER: records_read}, strict_max: true}
