kind: health
severity: fail
title: Every vector fits its text and the model in use
problem: Some items have a vector by which no search can find them
priority: 3
answers: recall
rule: >-
  No vector is zero or invalid, of another width or another model than the latest writes, shared by
  different texts, or older than its text.
needs: [vectors]
passes_with: [vectors.models]
lists_faults: true
subject: flag
alerts_per_subject: true
public: [flag]
seen: >-
  {% for row in rows | unique(attribute='flag') %}{{ row['items'] | things('item') }}{% if row.owners %}
  of {{ row.owners | things('owner') }}{% endif %} {{ 'has' if row['items'] == 1 else 'have' }}
  {{ {'zero_vector': 'a zero or invalid vector', 'wrong_width': 'a vector of the wrong width',
  'other_model': 'a vector from another embedding model', 'stale_vector': 'a vector that is older than the text',
  'shared_vector': 'the same vector as a different text'}.get(row.flag, row.flag) }}{% if row.first_day %},
  written {{ 'on' if row.first_day == row.last_day else 'from ' ~ row.first_day ~ ' to' }} {{ row.last_day }}{% endif %}.{% if
  row.returned is not none %} This week's searches returned {{ row.returned or 'none' }} of those.{% endif %}{{ ''
  if loop.last else ' ' }}{% endfor %}
why: A search compares vectors, and raises no error for one that is wrong. The item is stored, and never found.
advice: >-
  Embed these items again, with the model that the search uses now. `memcensus export actions` lists
  them under `reindex`.
sample: [item_id, flag, owner_id, written_on, last_returned_on]
sample_order: items desc, flag, item_id
expectations:
  check_vectors_sound:
    - type: expect_column_values_to_be_between
      kwargs: {column: items, max_value: 0}
