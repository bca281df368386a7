models:
  - name: daily_signals
    description: One row for each day and signal, over the last 26 weeks. signal_changes judges them all alike.
    columns:
      - name: day
        data_type: date
        description: The day, in UTC.
      - name: signal
        data_type: varchar
        description: Its name.
      - name: segment
        data_type: varchar
        description: An agent or a kind, or empty for the whole.
      - name: value
        data_type: double
        description: The day's level.
      - name: count
        data_type: bigint
        description: How many requests, items or outcomes that rests on.
      - name: follows
        data_type: double
        description: For a count that rises and falls with traffic, the day's requests.
      - name: label
        data_type: varchar
        description: The signal in words.
      - name: form
        data_type: varchar
        description: count, share or mean, which says how much it varies by chance.
      - name: worse
        data_type: varchar
        description: up, down or both.
      - name: matters
        data_type: double
        description: The factor by which it must move.
      - name: is_vital
        data_type: boolean
        description: Whether its collapse fails the check.
      - name: may_drift
        data_type: boolean
        description: Whether a slow move counts. It does not for what grows with the system.
