models:
  - name: item_effects
    description: >-
      One row per item that was selected under a holdout of single items, cumulative to as-of. A
      draw is one task's first selection of the item.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: kept
        data_type: bigint
        description: Draws that kept the item, in tasks that have an outcome.
      - name: withheld
        data_type: bigint
        description: Draws that withheld it, in tasks that have an outcome.
      - name: effect
        data_type: double
        description: The mean outcome when kept, less that when withheld. NULL in a broken experiment.
      - name: low
        data_type: double
        description: The lower end of an interval that holds at every weekly look. NULL with too little data.
      - name: high
        data_type: double
        description: The upper end of that interval.
      - name: verdict
        data_type: varchar
        description: helps, hurts or unknown, by the config's outcomes.better.
      - name: weeks_needed
        data_type: bigint
        description: For unknown, the further weeks at recent traffic in which target_effect would show 4 times in 5.
      - name: target_effect
        data_type: double
        description: The size of effect that weeks_needed is for.
      - name: reason
        data_type: varchar
        description: For unknown, what it would take or what stands in the way.
      - name: in_words
        data_type: varchar
        description: For a verdict, the effect and its interval in words.
