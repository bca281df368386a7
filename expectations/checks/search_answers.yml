kind: health
severity: warn
title: Search answers
problem: Searches are failing
priority: 8
answers: recall
rule: >-
  No more than the threshold's share of calls for semantic ranking, or of the canary's queries, ended
  in an error. A canary that finds nothing at all counts as all errors.
threshold: 0.05
needs: [retrieval.answers]
subject: witness
public: [witness]
seen: >-
  {% for row in rows %}{{ row.failed_calls | count }} of {{ row.calls | count }}
  {{ 'logged calls for semantic ranking' if row.witness == 'log' else 'canary queries' }} got no
  usable answer.{{ '' if loop.last else ' ' }}{% endfor %}
why: To an agent, a search that fails looks like a store with nothing on the subject.
advice: >-
  See that the service is up, and read its errors.
cases:
  - when: from failing
    advice: See that the service is up, and read its errors.
  - when: from failing where witness <> 'log'
    advice: >-
      If the canary gets answers but finds nothing, compare its targets with the ids that `memcensus
      canary --json` shows.
sample: [witness, calls, failed_calls]
expectations:
  check_search_answers:
    - type: expect_column_values_to_be_between
      kwargs: {column: failed_share, max_value: {$PARAMETER: search_answers}}
