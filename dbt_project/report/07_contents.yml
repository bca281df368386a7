id: contents
title: What is stored
when_any: [flags.secrets is measurable, flags.unsound is measurable]
lead:
  - "Items that hold a credential: {flags.secrets}."
  - "Items that are junk: {flags.junk}."
  - "Of {flags.with_vectors} items with a vector, {flags.unsound} need a new one."
  - "In a model's opinion {flags.conflicts} pairs conflict. It has judged {flags.judged_share} of the pairs that were chosen."

figures:
  - id: flags.secrets
    label: Items that hold a credential
    value: flag_summary.secrets
    universe: &texts Live items with a text
    needs: [texts]
  - id: flags.junk
    label: Items that are empty, an echo or dated by a lapsed word
    value: flag_summary.junk
    universe: *texts
    needs: [texts]
  - id: flags.with_vectors
    label: Items with a vector
    value: flag_summary.with_vectors
    universe: Live items
    needs: [vectors]
  - id: flags.unsound
    label: Items that need a new vector
    value: flag_summary.unsound
    universe: &vectors Live items with a vector
    needs: [vectors]
  - id: flags.hubs
    label: Hubs, which come back whatever is asked
    value: flag_summary.hubs
    universe: *vectors
    needs: [vectors]
  - id: flags.conflicts
    label: Pairs that conflict, in a model's opinion
    value: flag_summary.conflicts
    universe: &judged The pairs that were judged
    needs: [judge]
  - id: flags.paraphrases
    label: Pairs that say the same, in a model's opinion
    value: flag_summary.paraphrases
    universe: *judged
    needs: [judge]
  - id: flags.judged_share
    label: Share of the chosen pairs that is judged
    value: flag_summary.judged_share
    unit: share
    numerator: judged_pairs
    denominator: chosen_pairs
    universe: Pairs of one owner that were served together, or are near neighbours
    needs: [judge]

tables:
  - id: item_flags
    title: Flagged items
    order_by: flag, item_id, other_item_id
    needs: [corpus]
    columns: {item_id: Item, flag: Flag, says: Why}
  - id: hubs
    title: Hubs
    model: item_flags
    where: flag = 'hub'
    order_by: item_id
    needs: [vectors]
    folded: true
    columns: {item_id: Item, says: Why}

findings:
  - id: hubs
    priority: 30
    when: [flags.hubs >= 1]
    title: Some items come back whatever is asked
    says: ["{flags.hubs} of the items are near to a quarter or more of their owner's others."]
    why: Such an item takes a place in most searches. It is often vague, very long, or planted.
    next_step: Read them, and split, rewrite or retire each.
    table: hubs
