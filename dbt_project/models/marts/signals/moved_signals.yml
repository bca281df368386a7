models:
  - name: moved_signals
    description: The days of the four signals that moved most, for a chart.
    columns:
      - name: day
        data_type: date
        description: The day.
      - name: value
        data_type: double
        description: Its level.
      - name: since_day
        data_type: date
        description: When the signal moved.
      - name: verdict
        data_type: varchar
        description: As in signal_changes.
      - name: label
        data_type: varchar
        description: The signal in words.
