kind: health
severity: warn
title: The log keeps its rows
problem: A log has lost or changed rows
priority: 30
rule: >-
  Since the last audit, a log that should only grow has lost no more rows than the threshold, and none
  has had its item changed. Rotated log files are exempt.
threshold: 0
when_empty: No log that should only grow has been read twice yet.
subject: source
public: [source]
seen: >-
  The {{ rows[0].source }} log has lost {{ rows | sum(attribute='rows_gone') | things('row') }} that it
  had before{{ ', and older rows were edited' if rows | selectattr('is_edited') | list }}.
why: >-
  The archive still has those rows, but the system does not, and it will treat their items as never
  served. Rows written and deleted between two extracts are lost permanently.
advice: Find the prune, reset or restore. If it is routine, extract more often than it runs.
sample: [source, noticed_at, rows_before, rows_gone, is_edited]
expectations:
  check_log_append_only:
    - type: expect_column_values_to_be_between
      kwargs: {column: rows_changed, max_value: {$PARAMETER: log_append_only}}
