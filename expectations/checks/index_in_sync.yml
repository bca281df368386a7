kind: health
severity: warn
title: The index holds every item, as it is now
problem: The index is out of step with the store
priority: 25
applies_with: [index]
answers: recall
rule: >-
  At least the threshold's share of items is in each index, within the part that is loaded,
  unchanged since indexing, and embedded. Retrieval index entries with no item count as failures.
threshold: 1
needs: [index]
subject: item_id
public: [problem]
seen: >-
  The index is out of step for {{ rows | map(attribute='item_id') | unique(true) | list | length | things('item') }}:
  {% for problem, group in rows | groupby('problem') %}{{ group | length | count }}
  {{ problem | replace('no vector', 'with no vector') | replace('not in the index', 'missing from it') | replace('names no record', 'indexed but gone') }}{{ '.' if loop.last else ', ' }}{% endfor %}
why: An item that is missing, cut off or stale in the index is stored, but is not found.
advice: >-
  Add the missing entries, or rebuild the index.
cases:
  - when: from failing where index_name = 'listing' and problem = 'not in the index'
    advice: >-
      Add a line to the index file for each missing item, or delete those that are no longer needed.
  - when: from failing where problem = 'past the loading cap'
    advice: Shorten or merge lines of the index file until all of it is loaded.
  - when: from failing where index_name = 'retrieval' and problem <> 'no vector'
    advice: Rebuild the index with the system's own command.
  - when: from failing where problem = 'no vector'
    advice: >-
      An item with no vector is found only by its exact words. Unless that is intended, check that
      an embedding provider is set, and look at its errors.
sample: [item_id, index_name, problem, position]
sample_order: problem, position, item_id
expectations:
  check_index_in_sync:
    - type: expect_column_values_to_be_null
      kwargs: {column: problem, mostly: {$PARAMETER: index_in_sync}}
