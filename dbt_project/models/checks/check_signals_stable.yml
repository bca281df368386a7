models:
  - name: check_signals_stable
    description: One row per signal that changed for the worse, and was not accepted.
    columns:
      - name: signal
        data_type: varchar
        description: As in daily_signals.
      - name: segment
        data_type: varchar
        description: An agent or a kind, or empty for the whole.
      - name: event_day
        data_type: date
        description: The day of the clearest of the signals that moved with it.
      - name: since_day
        data_type: date
        description: Its own.
      - name: until_day
        data_type: date
        description: Its last day, if it is over.
      - name: shape
        data_type: varchar
        description: step, drift or collapse.
      - name: says
        data_type: varchar
        description: What moved, from what to what.
      - name: z
        data_type: double
        description: How far beyond chance it is.
      - name: meanwhile
        data_type: varchar
        description: What else happened within a day of that.
      - name: severity
        data_type: varchar
        description: fail for a collapse, or else warn.
