models:
  - name: check_no_item_hurts
    description: >-
      One row per item that a holdout shows to hurt, and that is live or was selected this week.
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
      - name: faults
        data_type: integer
        description: Always 1.
      - name: in_words
        data_type: varchar
        description: For a verdict, the effect and its interval in words.
