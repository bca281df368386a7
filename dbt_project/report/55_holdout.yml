id: holdout
title: Did the memory help?
when_any: [holdout.tasks is measurable]
lead:
  - "{holdout_summary[0].answer}"
  - "{all_memory_effect[0].reason}"
  - "{holdout.helps:reason}"
  - The holdout shows a benefit from {holdout.helps} items and harm from {holdout.hurts}, and leaves {holdout.unknown} unknown.
  - It has covered {holdout.tasks} tasks so far, and {holdout.tasks_with_outcome} of them have an outcome.
  - The outcome is {holdout_summary[0].outcome}, and {holdout_summary[0].better} is better.
caveat: >-
  An effect is the mean outcome when kept less that when withheld, over all weeks so far. The
  intervals allow for a look every week and for the number of comparisons, so the chance of ever
  seeing a false verdict is at most 5%. Unknown does not mean useless.

figures:
  - id: holdout.tasks
    label: Tasks under a holdout
    value: holdout_summary.tasks
    universe: &tasks Tasks, or requests that name none, over all weeks
    needs: [holdout.logged]
  - id: holdout.tasks_with_outcome
    label: Tasks with an outcome
    value: holdout_summary.tasks_with_outcome
    universe: *tasks
    needs: [holdout.logged]
  - id: holdout.helps
    label: Items that help
    value: holdout_summary.helps
    universe: &items The {items} items that were selected under the holdout
    needs: [holdout.items]
  - id: holdout.hurts
    label: Items that hurt
    value: holdout_summary.hurts
    universe: *items
    needs: [holdout.items]
  - id: holdout.unknown
    label: Items with no verdict
    value: holdout_summary.unknown
    universe: *items
    needs: [holdout.items]

tables:
  - id: memory_effects
    title: Memory as a whole, and by kind
    note: >-
      The average is the effect of one more item beside the others, where good and bad items
      cancel. Only withholding all memory at once shows what having none would do.
    needs: [holdout.logged]
    order_by: scope, kind
    columns: {comparison: Effect of, kind: Kind, verdict: Verdict, effect: Effect, low: Low, high: High, tasks: Tasks, reason: Why unknown}
  - id: item_effects
    title: The effect of each item
    note: Kept and withheld count the tasks that selected the item and have an outcome.
    needs: [holdout.logged]
    order_by: list_position(['hurts', 'helps', 'unknown'], verdict), weeks_needed = 0, weeks_needed, kept desc, item_id
    folded: true
    columns: {item_id: Item, verdict: Verdict, effect: Effect, low: Low, high: High, kept: Kept, withheld: Withheld, reason: Why unknown}
  - id: holdout_summary
    title: The holdout's outcome and counts
    needs: [holdout.logged]
  - id: all_memory_effect
    title: The effect of all memory
    model: memory_effects
    where: scope = 'all_memory'
    needs: [holdout]
  - id: harmful_memory
    title: Kinds of memory, or all of it, that hurt
    model: memory_effects
    where: verdict = 'hurts'
    order_by: scope, kind
    needs: [holdout]

findings:
  - id: memory_hurts
    title: Tasks go better with less memory
    priority: 12
    when: holdout.tasks >= 1
    says:
      - "A holdout shows harm. {harmful_memory[0].comparison}: {harmful_memory[0].in_words}."
      - The kind is {harmful_memory[0].kind}.
    why: The memory was withheld at random, so it is the cause of the worse outcomes.
    next_step: Read what is served, starting with any item that hurts. Then serve fewer or better-matched items.
    table: memory_effects
