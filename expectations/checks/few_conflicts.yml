kind: health
severity: warn
title: Few requests get facts that contradict each other
problem: Old facts are served beside those that replaced them
priority: 12
rule: >-
  At most the threshold's share of the week's requests held both sides of a conflict, or only the
  older. A conflict is the judge's opinion.
threshold: 0.1
needs: [judge, waste.served]
lists_faults: true
subject: item_id
seen: >-
  In a model's opinion, {{ rows | length | things('pair') }} of items that were served contradict each
  other. {{ rows[0].requests_with_both | things('request') }} held both sides, and
  {{ (rows[0].requests - rows[0].requests_with_both) | count }} more only the older:
  {{ rows[0].request_share | share }} of the week's.
why: An agent cannot tell which is true now, and a wrong fact does more harm than a missing one.
advice: >-
  Read each pair, with `memcensus export item_flags --text`, and retire the side that is out of date.
  Have the writer look for the old fact when it stores a new one.
sample: [item_id, newer_item_id, with_both, with_older_only]
sample_order: with_both desc, with_older_only desc, item_id
expectations:
  check_few_conflicts:
    - type: expect_column_values_to_be_between
      kwargs: {column: request_share, max_value: {$PARAMETER: few_conflicts}}
