kind: health
severity: warn
title: Every search's results are on record
problem: Some searches' results are missing from the record
priority: 38
applies_if_empty: false
rule: No more of the week's searches than the threshold are logged with results missing.
threshold: 0
when_empty: The week has no search in traces or in a recall journal.
seen: >-
  Of {{ rows[0].searches | things('search', 'searches') }}, {{ rows[0].truncated }} had results
  truncated in the record, and {{ rows[0].unrecorded }} had no documents recorded.
why: An item that only those searches returned appears as never served.
advice: >-
  A span with dropped attributes loses its top results: raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT, or
  leave out the documents' content. Recording gen_ai.retrieval.documents is opt-in. Where a
  journal keeps only so many results of a search, ask for no more.
cases:
  - when: >-
      from incomplete_searches where is_truncated and source not in (select kind from
      audit.source_kinds where capability = 'keeps_recall_store')
    advice: >-
      A span with dropped attributes loses its top results: raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT,
      or leave out the documents' content.
  - when: >-
      from incomplete_searches where is_truncated and source in (select kind from audit.source_kinds
      where capability = 'keeps_recall_store')
    advice: The journal keeps only so many results of a search, so ask for no more.
  - when: from failing where unrecorded > 0
    advice: Turn on the recording of gen_ai.retrieval.documents, which is opt-in.
sample: [searches, truncated, unrecorded]
expectations:
  search_record_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: incomplete, max_value: {$PARAMETER: search_results_recorded}}
