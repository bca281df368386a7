id: outcomes
title: Outcomes
when_any: [outcomes.names is measurable]
lead:
  - The mean of {outcome_summary[0].name} is {outcomes.mean}, over {outcomes.count} outcomes.
  - In the week it is {outcomes.week.mean}, over {outcomes.week.count}.
  - Of all outcomes, {outcomes.joined_share} joined a logged request.
caveat: Nothing in this section shows that memory helped or hurt. Only a randomised comparison can.

figures:
  - id: outcomes.names
    label: Different outcomes on record
    value: outcome_summary.names
    universe: The names of the outcomes up to as-of
    needs: [outcomes.names]
  - id: outcomes.count
    label: Outcomes
    value: outcome_summary.outcomes
    headline: 210
    universe: &all Tasks or requests with a value of {name}, up to as-of
    needs: [outcomes.count]
  - id: outcomes.mean
    label: Mean outcome
    value: outcome_summary.mean
    unit: number
    universe: *all
    needs: [outcomes.values]
    undefined: The denominators add up to 0.
  - id: outcomes.replaced
    label: Outcomes replaced by a later row
    value: outcome_summary.replaced_rows
    universe: Rows of {name} for a task or request that has a later one
    needs: [outcomes.count]
  - id: outcomes.week.count
    label: Outcomes this week
    value: outcome_summary.week_outcomes
    headline: 211
    universe: &week Tasks or requests with a value of {name} that is dated in the week
    needs: [outcomes.count]
  - id: outcomes.week.mean
    label: Mean outcome this week
    value: outcome_summary.week_mean
    unit: number
    headline: 6
    universe: *week
    needs: [outcomes.values]
    undefined: No outcome is dated in this week.
  - id: outcomes.joined_share
    label: Outcomes that joined a request
    value: outcome_summary.joined_share
    unit: share
    numerator: joined
    denominator: outcomes
    universe: *all
    needs: &join [outcomes.join, outcomes.values]
  - id: outcomes.week.joined_share
    label: This week's outcomes that joined a request
    value: outcome_summary.week_joined_share
    unit: share
    numerator: week_joined
    denominator: week_outcomes
    notable_change: 0.2
    universe: *week
    needs: *join
    undefined: No outcome is dated in this week.
  - id: outcomes.week.covered_share
    label: Requests with an outcome
    value: outcome_summary.covered_share
    unit: share
    numerator: covered_requests
    denominator: requests
    universe: The week's requests, without probes
    needs: *join
    undefined: No request is logged in this week.

tables:
  - {id: outcome_summary, title: The chosen outcome, needs: [outcomes.names]}
  - id: outcome_associations
    title: Associations, not effects
    where: level <> 'item'
    order_by: level desc, outcomes_with desc, compared
    needs: &associations [outcomes.associations, outcomes.values]
    note: &warning >-
      Hard tasks draw more memories, so an item that helps can go with worse outcomes.
      These differences have no verdict, and may have the wrong sign.
    columns: {compared: The task or request, outcomes_with: "Yes", outcomes_without: "No", mean_with: Mean if yes, mean_without: Mean if no, difference: Difference}
  - id: item_associations
    model: outcome_associations
    title: Associations by item, not effects
    where: level = 'item'
    order_by: outcomes_with desc, item_id
    needs: *associations
    folded: true
    note: *warning
    columns: {item_id: Item, outcomes_with: Served, outcomes_without: Not served, mean_with: Mean if served, mean_without: Mean if not, difference: Difference}

findings:
  - id: outcome_not_chosen
    title: No outcome is analysed
    priority: 20
    when: [outcomes.names >= 1, outcomes.count is not measurable]
    says: "{outcomes.count:reason}"
    why: The audit analyses one outcome, since trying many finds differences by chance.
    next_step: "Name one that has values in the config, as in `outcomes: {name: success, better: higher}`, and run the week again."
  - id: outcomes_unjoined
    title: Most outcomes join no request
    priority: 30
    when: [outcomes.week.joined_share <= 0.5]
    says:
      - "{outcomes.week.joined_share} of the week's outcomes have the session id or the request id of a logged request."
      - "One that does not is {outcome_summary[0].unjoined_id}."
    why: An outcome that joins nothing is in no comparison. That is right only for a task that never asked its memory.
    next_step: Log the same `session_id` or `request_id`, spelt alike, with each request and each outcome.
