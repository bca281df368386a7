kind: health
severity: warn
title: Little of what is served is junk
problem: Junk takes the place of real items
priority: 20
rule: >-
  Empty items, blocks of recalled items that were stored again, and items with a word such as
  "tomorrow" that has lapsed each take at most the threshold's share of the week's slots.
threshold: 0.03
needs: [texts, waste.served]
lists_faults: true
subject: flag
alerts_per_subject: true
public: [flag]
seen: >-
  {% for row in rows | unique(attribute='flag') %}{{ row['items'] | things('item') }}
  {{ {'empty': 'that are blank or hold only an error message',
  'echo': 'that are blocks of recalled items, stored again,',
  'relative_date': 'that say "tomorrow" or "next week" long after that day'}[row.flag] }}
  took {{ row.flag_slots | things('result') }}, {{ row.slot_share | share }} of the week's.{{ '' if loop.last else ' ' }}{% endfor %}
why: Each takes a place and tokens from something that the agent needed, and some mislead it.
advice: Review these items, and mend what writes them.
cases:
  - when: from failing where flag = 'empty'
    advice: Store nothing when extraction fails or gives nothing.
  - when: from failing where flag = 'echo'
    advice: Take the recalled block out of a conversation before memories are drawn from it.
  - when: from failing where flag = 'relative_date'
    advice: Give the writer today's date, and have it store dates.
sample: [item_id, flag, slots]
sample_order: slot_share desc, slots desc, item_id
expectations:
  check_little_junk:
    - type: expect_column_values_to_be_between
      kwargs: {column: slot_share, max_value: {$PARAMETER: little_junk}}
