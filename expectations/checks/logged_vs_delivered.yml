kind: health
severity: fail
title: What was logged is what was delivered
problem: Agents did not get what the log says
priority: 10
rule: >-
  In no request do the log and the response differ by more slots than the threshold. With the
  recorder, results that the application cuts are no difference.
threshold: 0
needs: [delivery]
subject: request_id
seen: >-
  In {{ rows | length | things('request') }}, the response differs from the log:
  {{ rows | sum(attribute='dropped_slots') | things('result') }} logged and never delivered, and
  {{ rows | sum(attribute='unlogged_slots') | count }} delivered and not logged.
why: >-
  An item that is logged and then cut counts as served, and loses its turn, without reaching any
  agent. One that is delivered and not logged is missing from every figure here.
advice: >-
  Write the log after rendering, from what the response holds. Where long briefs lose their last
  items, a token budget is cutting them, so raise it or ask for fewer items.
cases:
  - when: from failing
    advice: Write the log after rendering, from what the response holds.
  - when: from failing where dropped_ids <> '' and delivered_slots > 0
    advice: >-
      Where long responses lose their last items, a token budget is cutting them, so raise it or ask
      for fewer items.
  - when: from failing where delivered_slots = 0
    advice: Where nothing was delivered, look for a failed response or a lost delivery record.
sample: [request_id, requested_at, agent, logged_slots, delivered_slots, dropped_ids, unlogged_ids]
sample_order: requested_at, request_id
expectations:
  delivery_requests:
    - type: expect_column_values_to_be_between
      kwargs: {column: mismatched_slots, max_value: {$PARAMETER: logged_vs_delivered}}
