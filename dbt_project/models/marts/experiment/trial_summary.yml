models:
  - name: trial_summary
    description: >-
      One row for the user's own two-arm trial, cumulative to as-of. It is empty unless an outcome
      has an arm.
    columns:
      - name: outcome
        data_type: varchar
        description: The outcome's name.
      - name: better
        data_type: varchar
        description: higher or lower.
      - name: units
        data_type: bigint
        description: Randomised units with an outcome, in both arms.
      - name: effect
        data_type: double
        description: Treatment less control, each as sum(value) / sum(denominator). NULL in a broken experiment.
      - name: low
        data_type: double
        description: The lower end of a 95% interval for a single look.
      - name: high
        data_type: double
        description: The upper end of that interval.
      - name: verdict
        data_type: varchar
        description: helps, hurts or unknown, of the treatment.
