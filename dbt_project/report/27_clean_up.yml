id: clean_up
title: Waste and clean-up
lead:
  - The clean-up list names {actions.items} items, with a row for each action.
  - Following it would have saved {actions.tokens_saved} tokens this week.
  - It would lose {actions.recall_lost} of the canary's queries.
  - The week's briefs held {brief.week.tokens} tokens.
  - The week's searches returned {search.week.tokens} tokens.
caveat: Nothing is changed for you. No item is listed only because it has no record of being served, since many such items are served later.

figures:
  - id: corpus.duplicates
    label: Exact duplicates
    value: waste_summary.duplicates
    universe: Live items beyond the first with the same owner and content
    needs: [corpus, waste.duplicates, waste.owners]
  - id: corpus.near_duplicates
    label: Near duplicates
    value: waste_summary.near_duplicates
    universe: Live items that are neither exact duplicates nor stale
    needs: [corpus, waste.near_duplicates]
  - id: corpus.superseded
    label: Superseded items
    value: waste_summary.superseded
    universe: Live items that a live item replaces
    needs: [corpus, waste.superseded]
  - id: corpus.expired
    label: Expired items
    value: waste_summary.expired
    universe: Live items past their expiry
    needs: [corpus, waste.expired]
  - id: actions.items
    label: Items on the clean-up list
    value: waste_summary.listed_items
    universe: Live items, and index entries
    needs: [corpus]
  - id: actions.merge
    label: Items to merge
    value: waste_summary.to_merge
    universe: &list Rows of the clean-up list
    needs: [corpus, waste.duplicates]
  - id: actions.retire
    label: Items to retire
    value: waste_summary.to_retire
    universe: *list
    needs: [corpus, waste.stale]
  - id: actions.shorten
    label: Items to shorten
    value: waste_summary.to_shorten
    universe: *list
    needs: [corpus]
    undefined: No item of known size was served in the week.
  - id: actions.reindex
    label: Items to reindex
    value: waste_summary.to_reindex
    universe: *list
    needs: [corpus, index]
  - id: actions.review
    label: Items to review
    value: waste_summary.to_review
    universe: *list
    needs: [corpus]
  - id: actions.tokens_saved
    label: Tokens that the list would have saved
    value: waste_summary.tokens_saved
    universe: The week's requests, without probes
    needs: [corpus, waste.served, waste.savings]
    undefined: No listed action has a known saving.
  - id: actions.recall_lost
    label: Recall that the list would cost
    value: recall_summary.clean_up_lost_share
    unit: share
    universe: The canary's labelled questions, or its generated queries if nothing is to be retired
    needs: [corpus]
    undefined: >-
      The list's cost in recall is unmeasured. That takes the canary, and labelled questions where
      items are to be retired.
  - id: "{surface}.week.duplicate_slots"
    label: "{Surface} slots that repeat another"
    value: week_waste.duplicate_slots
    universe: &slots The week's {slots} {surface} slots, without probes
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.results", "{surface}.request_ids", "{surface}.contents", "{surface}.logged_once"]
  - id: "{surface}.week.superseded_slots"
    label: "{Surface} slots of superseded items"
    value: week_waste.superseded_slots
    universe: *slots
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.results", waste.superseded, "{surface}.replacement_times", "{surface}.logged_once"]
  - id: "{surface}.week.expired_slots"
    label: "{Surface} slots of expired items"
    value: week_waste.expired_slots
    universe: *slots
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.results", waste.expired, "{surface}.logged_once"]
  - id: "{surface}.week.tokens"
    label: "{Surface} tokens this week"
    value: week_waste.tokens
    universe: *slots
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.results", "{surface}.tokens", "{surface}.logged_once"]
  - id: "{surface}.week.top10_token_share"
    label: Top 10 items' share of {surface} tokens
    value: week_waste.top10_share
    unit: share
    universe: *slots
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.result_shares", "{surface}.token_shares", "{surface}.shares_logged_once"]
    undefined: No token was served in the week.

tables:
  - id: actions
    title: The clean-up list
    main: true
    note: Savings are estimates. `memcensus export actions` writes the whole list.
    needs: [corpus]
    order_by: list_position(['retire', 'merge', 'shorten', 'reindex', 'review'], action), tokens_saved desc nulls last, item_id
    columns: {action: Action, item_id: Item, owner: Owner, reason: Reason, keep_id: Keep or compare, tokens_saved: Tokens saved}
  - id: costliest_items
    title: The items that took most tokens
    model: week_item_costs
    note: Tokens are the source's own count, or else bytes / 4.
    where: rank <= 10 and tokens > 0
    needs: [corpus, waste.served]
    order_by: surface, rank
    folded: true
    columns: {surface: Surface, item_id: Item, path: Path, slots: Slots, tokens_each: Tokens each, token_share: Share of tokens}

findings:
  - id: items_to_merge
    title: Some memories are exact copies
    priority: 64
    when: actions.merge >= 10
    says: The store has {actions.merge} items that repeat another and can be merged.
    why: Copies take each other's room, and a correction to one leaves the other wrong.
    next_step: Delete the copies in the list, which names the one to keep of each.
    list:
      model: actions
      where: action = 'merge'
      order_by: keep_id, item_id
      columns: &listed {item_id: Item, owner: Owner, action: Action, reason: Reason, keep_id: Keep}
    unless: [few_duplicates, repeated_records]
  - id: items_to_retire
    title: The store keeps superseded or expired memories
    priority: 68
    when: [actions.retire >= 10, corpus.live <= 4 * actions.retire]
    says: Of {corpus.live} live items, {actions.retire} are superseded or expired.
    why: Every search has to filter them out, and one that does not will serve them.
    next_step: Unless you keep them as history, retire those in the list.
    list: {model: actions, where: action = 'retire', order_by: item_id, columns: *listed}
    unless: [stale_served]
