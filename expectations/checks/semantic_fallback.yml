kind: health
severity: fail
title: Semantic search is really served
problem: Semantic search is falling back to keywords
priority: 8
answers: recall
rule: >-
  No more than the threshold's share of calls for semantic ranking got lexical ranking, in the week
  and on each day with 20 or more such calls. The latest canary verdict is not "lexical only".
threshold: 0.05
needs: [retrieval.either]
subject: period
public: [witness, period]
seen: >-
  {% for row in rows | unique(attribute='witness') %}{% if row.witness == 'log' %}{{ row.fallback_calls
  | count }} of {{ row.calls | things('call') }} for semantic ranking {{ 'in' if row.period == 'the week'
  else 'on' }} {{ row.period }} got lexical ranking{% if row.censored_calls %}; {{ row.censored_calls
  | count }} ran into the timeout{% endif %}.{% else %}The canary found lexical search only:
  {{ row.fallback_calls | count }} of {{ row.calls | things('paraphrase') }} missed a record that its
  own words found.{% endif %}{{ '' if loop.last else ' ' }}{% endfor %}
why: >-
  A fallback answers without an error, so dashboards stay green while every memory that is worded
  differently from the question is missed.
advice: >-
  If calls run into the timeout, raise it or keep the embedding model loaded between calls. If they
  fall back at once, check the embedding provider, its key, and that the index has vectors.
cases:
  - when: from failing where censored_calls > 0
    advice: >-
      Calls run into the timeout, so raise it or keep the embedding model loaded between calls.
  - when: >-
      from failing, retrieval_summary as week where witness = 'log' and week.timeout_s is not null
      and failing.fallback_calls > coalesce(failing.censored_calls, 0)
    advice: >-
      Some fall back before the timeout, so check the embedding provider, its key, and that the
      index has vectors.
sample: [witness, period, calls, fallback_calls, censored_calls]
sample_order: witness desc, period = 'the week' desc, fallback_share desc, period
expectations:
  check_semantic_fallback:
    - type: expect_column_values_to_be_between
      kwargs: {column: fallback_share, max_value: {$PARAMETER: semantic_fallback}}
