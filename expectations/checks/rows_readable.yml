kind: health
severity: warn
title: Every source row could be read
problem: Some source rows could not be read
priority: 38
rule: No source has more unreadable rows and values than the threshold.
threshold: 0
subject: source
seen: >-
  {{ rows | sum(attribute='unreadable') | things('row or value', 'rows or values') }} could not be
  read, such as {{ rows[0].example }}.
why: The figures leave out what could not be read.
advice: >-
  Fix the writer; the table of unreadable rows gives each place and cause. A log's old rejects
  stay on record, so raise the threshold once you have seen to them.
sample: [source, unreadable, example]
expectations:
  check_rows_readable:
    - type: expect_column_values_to_be_between
      kwargs: {column: unreadable, max_value: {$PARAMETER: rows_readable}}
