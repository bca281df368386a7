kind: health
severity: warn
title: The log's scores, times and lengths can be right
problem: >-
  {{ {'flat_scores': 'Search scores do not vary', 'scores_against_ranks': 'Search scores disagree with the ranks',
  'served_before_written': 'Memories are served before they were written',
  'short_searches': 'Searches come back short'}.get(rows[0].fault, 'The log has values that cannot be right') }}
priority: 6
rule: >-
  A search's scores vary and run one way with its ranks, no new item is served hours before it was
  written, and most searches of a user who has plenty come back full.
needs: [signals.requests]
lists_faults: true
subject: fault
alerts_per_subject: true
public: [fault, says]
seen: "{{ rows | map(attribute='says') | unique | join(' ') }}"
why: Whatever ranks, filters or ages memories by these values is then wrong too.
advice: See where these values come from.
cases:
  - when: from failing where fault in ('flat_scores', 'scores_against_ranks')
    advice: See whether the store gives distances where the application expects similarities.
  - when: from failing where fault = 'served_before_written'
    advice: >-
      Local time is being written where UTC is meant. Mend the writer, or if only the export is in
      local time, set `timezone` on the source.
  - when: from failing where fault = 'short_searches'
    advice: >-
      See whether the user's filter is applied after the top results are taken. If a threshold cuts them
      on purpose, add `short_searches` as an exception.
sample: [item_id, fault, affected, says]
expectations:
  check_values_plausible:
    - type: expect_column_values_to_be_null
      kwargs: {column: fault}
