id: salience
title: Salience
details_only: true
lead:
  - "{salience.never_decays} items never decay."
  - "{salience.stale_access} still score for searches that are long past."
caveat: Scores follow the configured policy at as-of. They are recomputed, not logged by the system.

figures:
  - id: salience.never_decays
    label: Items that never decay
    value: salience_summary.never_decays
    universe: Live items
    needs: &scored [corpus, corpus.items, salience]
  - id: salience.stale_access
    label: Items with a stale access
    value: salience_summary.stale_access
    universe: Live items with a positive counter
    needs: *scored
    undefined: No item has both a positive counter and a time of last access.

tables:
  - id: salience_ranks
    title: What holds the top items up
    order_by: rank, item_id
    needs: [corpus, corpus.items, salience, brief.week]
    note: >-
      Ranks are among the week's served live items, and a tie runs from best to worst. "Count at
      zero" keeps the recency that searches gave. "Never accessed" drops that too.
    folded: true
    columns:
      item_id: Item
      path: Path
      title: Title
      slots: Slots
      days_since_last_access: Days since access
      salience: Salience
      rank: Rank
      salience_without_access: Count at zero
      rank_without_access_best: Best rank
      rank_without_access_worst: Worst rank
      salience_never_accessed: Never accessed
      rank_never_accessed_best: Best rank
      rank_never_accessed_worst: Worst rank
