models:
  - name: signal_changes
    description: One row per signal that has moved beyond chance, and by enough to matter.
    columns:
      - name: signal
        data_type: varchar
        description: As in daily_signals.
      - name: segment
        data_type: varchar
        description: An agent or a kind, or empty for the whole.
      - name: label
        data_type: varchar
        description: The signal in words.
      - name: since_day
        data_type: date
        description: The first day of the new level.
      - name: until_day
        data_type: date
        description: Its last day, if it is over.
      - name: before_level
        data_type: double
        description: The level in the four weeks before.
      - name: now_level
        data_type: double
        description: The level in its last seven days.
      - name: shape
        data_type: varchar
        description: step, drift or collapse.
      - name: verdict
        data_type: varchar
        description: worse, better, or accepted by an entry in the config's changes.
      - name: z
        data_type: double
        description: How far beyond chance it is, as a normal deviate.
      - name: says
        data_type: varchar
        description: What moved, from what to what.
