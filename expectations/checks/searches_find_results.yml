kind: health
severity: fail
title: Searches find results
problem: Searches are coming back empty
priority: 7
answers: recall
rule: >-
  On no run of days is the share of empty searches more than the threshold above that of the days
  before, unless chance could explain it. Of a week's 20 or more searches, at most 90% are empty. Users
  who have no memories yet are left out. It fails where nine in ten are empty, and else warns.
threshold: 0.3
needs: [search.logs_empty]
applies_with: [search.calls]
when_empty: The week has under 20 searches that could have found something.
seen: >-
  {% set row = rows[0] -%}
  {{ row.empty_searches | count }} of {{ row.searches | count }} searches returned nothing
  {% if row.first_day == row.last_day %}on{% else %}from {{ row.first_day }} to{% endif %} {{ row.last_day }}.
  {%- if row.earlier_share is not none %} Before that, {{ row.earlier_share | share }} did.{% endif %}
why: An empty result raises no error, so the agent goes on as if it had no memory of the subject.
advice: >-
  Run a search for the words of a memory that you know is stored. If that finds nothing, check what changed
  when this began: the embedding provider and its key, the index, a filter or the score threshold.
sample: [first_day, last_day, searches, empty_searches, empty_share, earlier_share]
expectations:
  check_searches_find_results:
    - type: expect_column_values_to_be_between
      kwargs: {column: rise, max_value: {$PARAMETER: searches_find_results}}
    - type: expect_column_values_to_be_between
      kwargs: {column: week_share, max_value: 0.9}
