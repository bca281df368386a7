id: result_levers
title: Serving less
details_only: true
lead:
  - The week's searches returned {search_levers[0].tokens} tokens.
  - The week's briefs held {brief_levers[0].tokens} tokens.
  - Each row below takes results out of the week's log, and shows what is left.
caveat: >-
  A log cannot show a larger k or a lower threshold, nor what would have filled a freed slot.
  The cost in recall comes from the canary. Where it is unmeasured, a saving may lose answers. Probes are left out. The clean-up list's saving differs a little: it counts only the items that are safe to remove, each rounded to whole tokens.

tables:
  - id: search_levers
    title: Levers on searches
    model: result_levers
    where: surface = 'search'
    order_by: step
    needs: [search.week, search.result_levers, search.request_ids, search.result_shares]
    note: &own Try your own values as in `memcensus what-if --k 3`.
    columns: &columns {lever: Lever, slots: Slots, tokens: Tokens, saved_share: Saved, recall_change: Recall, recall_basis: Measured on, distinct_items: Distinct items, items_lost: Items lost, empty_requests: Empty requests, newly_empty: Newly empty, reason: Not measurable}
  - id: brief_levers
    title: Levers on briefs
    model: result_levers
    where: surface = 'brief'
    order_by: step
    needs: [brief.week, brief.result_levers, brief.request_ids, brief.result_shares]
    note: *own
    columns: *columns
