kind: health
severity: warn
title: Every log, column and counter is still written
problem: >-
  {% if rows[0].get('cause') == 'never recalled' %}The {{ rows[0].instrument }} shows no recall{% else
  %}The {{ rows[0].instrument }} is not being written{% endif %}
priority: 30
rule: >-
  No log, log column, score column, access counter or recall store has gone unwritten for more days
  than the threshold while the system was in use. A counter that is 0 everywhere has never been
  written, if searches are logged or the store keeps growing. A request log must have been silent
  for 14 days, and for three times its longest pause.
threshold: 5
when_empty: Nothing shows the system at work.
subject: instrument
alerts_per_subject: true
public: [instrument, cause, note]
seen: >-
  {% for row in rows | unique(attribute='instrument') %}
  {%- set cause, days = row.get('cause'), row.silent_days | count %}{{ ' ' if not loop.first }}
  {%- if cause == 'never recalled' %}The {{ row.instrument }} shows that nothing is ever recalled: all
  {{ row.rows_since | count }} entries are at 0 after {{ days }} days, and more keep coming. Either the
  counter is dead, or the agent never searches.
  {%- elif cause == 'zero beside searches' %}The {{ row.instrument }} is 0 for every memory, although
  the log shows {{ row.rows_since | count }} searches that it should have counted.
  {%- elif cause == 'zero beside requests' %}The {{ row.instrument }} is 0 for every memory after
  {{ days }} days in use. Either it is dead, or agents never search.
  {%- elif cause == 'frozen' %}The {{ row.instrument }} is frozen: it holds {{ row.store_entries | things('entry', 'entries') }},
  and has counted no recall since {{ row.last_written_at[:10] }}, although {{ row.rows_since | count }}
  later searches returned notes.
  {%- elif cause == 'log ended' %}The {{ row.instrument }} has had no row since {{ row.last_written_at[:10] }},
  although the system was in use {{ days }} days later.{{ ' ' ~ row.note if row.note }}
  {%- else %}No longer written: {{ row.instrument }} ({{ days }} days).
  {%- endif %}{% endfor %}
why: No error shows when such writes stop, but every figure, score and promotion that uses them goes stale.
advice: >-
  Have an agent run one search, and see whether it is recorded. If it is not, look at what was
  deployed or switched off when the writes stopped. If it is, check that agents are told to look memories up.
  List what was retired as an exception.
cases:
  - when: >-
      select 1 from failing having not bool_or(regexp_matches(instrument,
      'counter|recall|search|access'))
    advice: >-
      Look at what was deployed or switched off when the writes stopped. List what was retired as an
      exception.
sample: [instrument, last_written_at, silent_days, rows_since]
expectations:
  check_instrument_alive:
    - type: expect_column_values_to_be_between
      kwargs: {column: silent_days, max_value: {$PARAMETER: instrument_alive}}
  check_recording_alive:
    - type: expect_column_values_to_be_between
      kwargs: {column: silent_days, max_value: {$PARAMETER: instrument_alive}}
