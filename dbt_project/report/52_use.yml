id: use
title: Use
lead:
  - "{use.week.slots} results were used, or {use.week.share} of those in requests with a use record."
  - "For {use.week.judged_slots} of them that is a judgement, from an annotation with a score above 0, and not a record of what the agent did."
  - Of the week's requests, {use.week.recorded_share} have a use record.
caveat: A request with no use record is unknown, not unused. That an item was used does not show that it helped.

figures:
  - id: use.week.slots
    label: Slots used this week
    value: use_summary.used_slots
    universe: The week's slots that are marked as used {marked_by}, without probes
    needs: [use.week, brief.results, search.results]
  - id: use.week.share
    label: Share of results that were used
    value: use_summary.used_share
    unit: share
    numerator: used_slots
    denominator: recorded_slots
    notable_change: 0.1
    headline: 4
    universe: &recorded The week's slots in requests with a use record, without probes. Use is marked {marked_by}
    needs: &shares [use.shares, brief.result_shares, search.result_shares]
    undefined: The requests with a use record were served nothing.
  - id: use.week.recorded_slots
    label: Slots with a use record
    value: use_summary.recorded_slots
    universe: The week's slots, without probes
    needs: [use.week, brief.results, search.results]
  - id: use.week.judged_slots
    label: Slots judged to be used
    value: use_summary.judged_slots
    universe: The week's used slots that rest on a judgement, such as an annotation
    needs: [use.week, brief.results, search.results]
    undefined: No use of this week is a judgement.
  - id: use.week.recorded_share
    label: Requests with a use record
    value: use_summary.recorded_share
    unit: share
    numerator: recorded_requests
    denominator: requests
    notable_change: 0.2
    universe: The week's requests, without probes
    needs: [use.records]
    undefined: No request is logged in this week.
  - id: use.week.unmatched_requests
    label: Use records that match no request
    value: use_summary.unmatched_requests
    universe: Request ids in the use records that are dated in the week
    needs: [use.records]
  - id: use.week.unserved_uses
    label: Uses of an item that the request was not served
    value: use_summary.unserved_uses
    universe: The use records of the week's requests
    needs: [use.records]
  - id: use.week.unused_tokens
    label: Tokens served and not used
    value: use_summary.unused_tokens
    universe: *recorded
    needs: &tokens [use.shares, use.tokens]
    undefined: &no_tokens The size of the served items is not known.
  - id: use.week.passed_over_items
    label: Items often served and never used
    value: use_summary.passed_over_items
    universe: The week's items that were never used, in so many slots with a use record that the chance of that is at most 5%
    needs: [use.shares]
  - id: use.week.passed_over_token_share
    label: Share of tokens in items often served and never used
    value: use_summary.passed_over_token_share
    unit: share
    universe: *recorded
    needs: *tokens
    undefined: *no_tokens
  - id: use.items
    label: Items on record as used
    value: use_summary.used_items
    numerator: used_items
    denominator: recorded_items
    universe: Live items that were ever served in a request with a use record
    needs: &funnel [use.ever, corpus]
    undefined: No live item was served in a request with a use record.

charts:
  - id: use_stages
    title: From stored to used
    table: use_stages
    alt:
      - Of {corpus.live} items, {exposure.live_union} were selected and {use.items} used.
    spec:
      height: {step: 28}
      encoding:
        y: {field: stage, type: nominal, sort: {field: stage_order}, title: null}
        x: {field: items, type: quantitative, title: Items, axis: {tickMinStep: 1}}
      layer:
        - mark: {type: bar, height: 18}
        - mark: {type: text, align: left, dx: 4}
          encoding: {text: {field: items, type: quantitative, format: ","}}

tables:
  - {id: use_stages, title: From stored to used, order_by: stage_order, needs: *funnel}
  - id: use_by_kind
    model: use_funnel
    title: From stored to used, by kind
    where: grouped_by = 'kind'
    order_by: stored desc, name
    needs: *funnel
    note: &note Live items on record at each stage, in any week. The share is of their slots that have a use record.
    columns: {name: Kind, stored: Stored, selected: Selected, delivered: Delivered, recorded: With a use record, used: Used, used_slot_share: Slots used}
  - id: use_by_owner
    model: use_funnel
    title: From stored to used, by owner
    where: grouped_by = 'owner'
    order_by: stored desc, name
    needs: *funnel
    folded: true
    note: *note
    columns: {name: Owner, stored: Stored, selected: Selected, delivered: Delivered, recorded: With a use record, used: Used, used_slot_share: Slots used}
  - id: never_used
    model: item_use
    title: Served this week and never used, costliest first
    where: is_never_used and week_recorded_slots > 0
    order_by: is_passed_over desc, week_tokens desc nulls last, recorded_slots desc, item_id
    needs: *tokens
    note: Only slots with a use record count. With few of them, no use may be chance.
    columns: {item_id: Item, path: Path, kind: Kind, owner: Owner, week_tokens: Tokens this week, week_recorded_slots: Slots this week, recorded_slots: Slots ever, is_passed_over: Unlikely by chance}

findings:
  - id: never_used
    title: Items that are never used take many tokens
    priority: 35
    when: [use.week.passed_over_token_share >= 0.1]
    says:
      - "{use.week.passed_over_items} items were often served and never used."
      - "They took {use.week.passed_over_token_share} of the week's tokens in requests with a use record."
      - "The costliest that is never used is {never_used[0].item_id}."
    why: They are paid for in every request that holds them, and take slots from other items. An instruction can work without being cited, so read them first.
    next_step: Read the items in the list, and shorten, rewrite or retire those that the agent has no need of.
    list:
      model: item_use
      where: is_passed_over and week_recorded_slots > 0
      order_by: week_tokens desc nulls last, recorded_slots desc, item_id
      columns: {item_id: Item, path: Path, owner: Owner, week_tokens: Tokens this week, recorded_slots: Times served}
  - id: nothing_used
    title: No served item was used this week
    priority: 25
    when: [use.week.share <= 0, use.week.recorded_slots >= 20]
    says: "None of the {use.week.recorded_slots} slots with a use record is marked as used."
    why: Either the memories no longer reach the agent's prompt, or whatever records their use has stopped working.
    next_step: Take one recent request, and check that its items are in the prompt and that a use would be recorded.
  - id: uses_unmatched
    title: Use records do not match the log
    priority: 30
    when: [use.week.slots is not measurable, use.week.unmatched_requests >= 1]
    says: ["{use.week.unmatched_requests} ids in the week's use records are of no logged request."]
    why: Until they match, the audit cannot tell which of the served items were used.
    next_step: Write the same `request_id` in the use records as in the log of what was served.
  - id: used_ids_unmatched
    title: The used ids are not the served ids
    priority: 30
    when: [use.week.slots is not measurable, use.week.unserved_uses >= 1]
    says: "{use.week.slots:reason}"
    why: Until they match, the audit cannot tell which of the served items were used.
    next_step: Log each used item under the id that it was served with.
