id: coverage
title: Coverage channel
details_only: true
lead:
  - The slots meant for never-served items draw on {pool.eligible} items, {pool.share} of the corpus.
  - "{pool.never_served} of those have never been served."

figures:
  - id: pool.eligible
    label: Items eligible for the slots kept for unseen ones
    value: pool_summary.eligible
    notable_change: 0.15
    universe: Live items, for the agents and scopes seen this week
    needs: &pool [corpus, corpus.items, pool]
    headline: 6
  - id: pool.share
    label: Corpus in the coverage pool
    value: pool_summary.share
    unit: share
    numerator: eligible
    denominator: live_items
    universe: Live items
    needs: *pool
  - id: pool.never_served
    label: Never-served items in the pool
    value: pool_summary.never_served
    universe: The coverage pool
    needs: [corpus, corpus.items, pool, brief.unserved, brief.ids]

tables:
  - id: pool_funnel
    title: The coverage funnel
    needs: *pool
    order_by: step
    note: >-
      The last column counts the items that fail this condition and no other. They would become
      eligible. Replay's levers count those that one week's briefs would then hold, which differs.
    columns: {condition: Condition, failing: Items that fail it, removed: Removed at this step, remaining: Remaining, admitted_if_relaxed: Admitted if it alone is relaxed}
  - id: pool_days
    title: The pool by day
    needs: [corpus, corpus.items, pool, brief.week]
    order_by: sub_pool, day
    note: Each day is judged by the week's snapshot, so items deleted since are missing.
    folded: true
    columns: {sub_pool: Sub-pool, day: Day, eligible: Eligible, served: Served, never_served: Never served, slots: Slots, slots_per_candidate: Slots per candidate, is_partial: Partial}
  - id: pool_levers
    title: The funnel's conditions that keep items out on their own, widest first
    model: pool_funnel
    where: admitted_if_relaxed > 0
    needs: *pool
    order_by: admitted_if_relaxed desc, step

findings:
  - id: small_pool
    title: Very few items can be rotated into briefs
    priority: 47
    when: [pool.share <= 0.05, brief.coverage <= 0.5]
    unless: [pool_exhausted]
    says:
      - The slots meant for never-served items draw on {pool.eligible} items, {pool.share} of the store.
      - Relaxing the {pool_levers[0].condition} alone would admit {pool_levers[0].admitted_if_relaxed} more.
    why: An item that fails a condition gets none of these slots, however many there are and however long it waits.
    next_step: Relax one of the conditions in the evidence, which shows how many items each would let in.
    table: pool_funnel
