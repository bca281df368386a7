kind: health
severity: warn
title: A shadow treatment is not served
problem: A shadow experiment is reaching agents
priority: 15
applies_with: [shadow]
rule: In shadow mode, neither the shadow log nor the brief log shows a treated brief being served.
threshold: 0
needs: [shadow]
when_empty: No record of the week is in shadow mode.
subject: request_id
seen: The treated arm was served in {{ rows | length | things('brief') }} that ran in shadow mode.
why: An experiment that should only be recorded is changing what agents receive, and its control with it.
advice: Check the mode switch on every server, and leave these briefs out of the experiment.
sample: [request_id, requested_at, agent, arm_served, is_treated_in_log]
sample_order: requested_at, request_id
expectations:
  check_shadow_not_served:
    - type: expect_column_values_to_be_between
      kwargs: {column: treated_briefs, max_value: {$PARAMETER: shadow_not_served}}
