kind: integrity
title: New rows fit their tables
rule: >-
  In each load since the last audit, every table has its columns, no id, event time or surface that a
  row needs is NULL, and every surface and arm is a known one.
when_empty: No load has added a row since the last audit.
seen: >-
  {% for row in rows[:3] %}{{ row.table }}.{{ row.column }} {{ row.problem }} in load {{ row.load_id }},
  from {{ row.source }}{{ '; ' if not loop.last }}{% endfor %}{% if rows[3:] %}; and {{ rows[3:] |
  length | count }} more{% endif %}
why: Such a row drops out of some figures and stays in others.
advice: >-
  Fix the source's code so that it rejects such rows, retract the load, and run again. The load blocks
  this week only; the next audit warns of it under load_values.
