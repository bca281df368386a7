kind: health
severity: warn
title: Memory files load whole
problem: Part of a memory file never loads
priority: 18
answers: recall
applies_with: [loading.cap]
rule: No file that is loaded into every session is longer than its loader's cap.
needs: [loading.cap]
subject: item_id
alerts_per_subject: true
seen: >-
  {% for row in rows[:3] %}{{ row.item_id }} is past its cap, and the agent never sees
  {% if row.lines_beyond_cap and row.lines %}its last {{ row.lines_beyond_cap | things('line') }}, from line
  {{ row.first_cut_line }} on{% elif row.characters_beyond_cap %}{{ row.characters_beyond_cap |
  things('character') }} of it{% else %}{{ row.lines_beyond_cap | things('line') }} of it{% endif %}.{{
  ' ' if not loop.last }}{% endfor %}{% if rows[3:] %} In all, {{ rows | length | things('file') }} are cut.{% endif %}
why: What is written past the cap is saved and never loaded, and it is often the newest.
advice: >-
  Shorten the file until it fits: move detail into topic files, leave one short line for each, and
  delete what is out of date.
sample: [item_id, first_cut_line, lines_beyond_cap, characters_beyond_cap]
sample_order: characters_beyond_cap desc nulls last, item_id
expectations:
  loaded_files:
    - type: expect_column_values_to_be_in_set
      kwargs: {column: is_cut, value_set: [false]}
