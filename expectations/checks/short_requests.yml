kind: health
severity: warn
title: Briefs are full
problem: Some briefs are shorter than usual
priority: 35
rule: >-
  No more than the threshold's share of an agent's briefs hold fewer items than its usual brief, this
  week's or last week's.
threshold: 0.01
needs: [brief.week]
when_empty: The week has no brief with a set size.
subject: agent
seen: >-
  {{ rows | sum(attribute='short_requests') | things('brief') }} held fewer items than usual, down to
  {{ rows | map(attribute='fewest_slots') | min }} where {{ rows[0].usual_slots }} is usual.
why: Either the pools ran out of items, or the log lost rows partway through a brief.
advice: >-
  Look at the shortest request and at the server's errors then. If an agent asks for briefs of
  several sizes, list it as an exception.
sample: [agent, requests, short_requests, usual_slots, fewest_slots, shortest_request_id]
sample_order: short_share desc, agent
expectations:
  check_short_requests:
    - type: expect_column_values_to_be_between
      kwargs: {column: short_share, max_value: {$PARAMETER: short_requests}}
