kind: health
severity: warn
title: New rows hold plausible values
problem: Some new rows hold values that cannot be right
priority: 39
rule: >-
  In each load since the last published week, events are dated from 2000 to 2099, items were created
  and updated from 1971 to 2099, no count, size or rank is negative, and no latency is negative or over
  a day. It also reports what `load_schema` finds in a load that no longer blocks publication.
when_empty: No new row has a time, a count or a latency.
applies_if_empty: false
takes_over: load_schema
subject: source
public: [table, column, source]
seen: >-
  {% for row in rows[:3] %}{{ row.table }}.{{ row.column }} {{ row.problem }} in load {{ row.load_id }},
  from {{ row.source }}{{ '; ' if not loop.last }}{% endfor %}{% if rows[3:] %}; and {{ rows[3:] |
  length | count }} more{% endif %}.
why: The rows are archived as they are, so spans, ages and averages that include them are off.
advice: >-
  Fix the program that writes the source, or the source's column mapping. To take the rows out of the
  figures, retract the load.
