kind: health
severity: fail
title: Nothing has changed for the worse
problem: >-
  {% set moved = rows[0].says.split(' from ')[0] %}{{ moved[:1] | upper }}{{ moved[1:] }}{{ ' in one part
  of the system' if rows[0].segment }}
priority: 5
rule: >-
  No daily signal has moved for the worse, beyond chance and by enough to matter, against the four weeks
  before. A collapse of outcomes, scores or results fails, and any other change warns.
needs: [signals]
lists_faults: true
urgent: true
subject: signal
alerts_per: [signal, segment, severity]
public: [signal, shape, says, severity]
seen: >-
  {% for day, rows in rows | groupby('event_day') | reverse %}{{ ' ' if not loop.first }}{% if rows[0].until_day
  %}From {{ day }} to {{ rows[0].until_day }}{% else %}Since {{ day }}{% endif %},
  {% for row in rows[:4] %}{{ row.says }}{% if row.segment %} for {{ row.segment }}{% endif %}{{ '.' if loop.last else ', and ' }}{%
  endfor %}{% if rows[0].meanwhile %} Around that day {{ rows[0].meanwhile }}.{% endif %}{% endfor %}
why: Memory fails without an error. Whatever the cause, it shows first in these numbers.
advice: >-
  See what was released or reconfigured on that day. If the new level is right, add that day to `changes`
  in the config.
sample: [signal, segment, since_day, shape, says]
sample_order: severity, z desc, signal, segment
expectations:
  check_signals_stable:
    - type: expect_column_values_to_be_null
      kwargs: {column: signal}
