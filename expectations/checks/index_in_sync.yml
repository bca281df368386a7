kind: health
severity: warn
title: The index holds every record, as it is now
problem: The index is out of step with the store
priority: 25
applies_with: [index]
rule: >-
  At least the threshold's share of records is in each index, within the part that is loaded,
  unchanged since indexing, and embedded. Retrieval index entries with no record count as failures.
threshold: 1
needs: [index]
subject: item_id
seen: >-
  The index is out of step for {{ rows | map(attribute='item_id') | unique(true) | list | length | things('record') }}:
  {% for problem, group in rows | groupby('problem') %}{{ group | length | count }}
  {{ problem | replace('no vector', 'with no vector') | replace('names no record', 'indexed but gone') }}{{ '.' if loop.last else ', ' }}{% endfor %}
why: A record that is missing, cut off or stale in the index is stored, but is not found.
advice: >-
  Add the missing entries or rebuild the index. Past a loading cap, shorten or merge entries until the
  file fits. Where vectors are missing, look at the embedding provider's errors.
sample: [item_id, index_name, problem, position]
sample_order: problem, position, item_id
