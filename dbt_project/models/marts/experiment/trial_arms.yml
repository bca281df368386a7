models:
  - name: trial_arms
    description: >-
      One row per arm of the user's own trial, cumulative to as-of.
    columns:
      - name: arm
        data_type: varchar
        description: The arm's name, in lower case.
      - name: role
        data_type: varchar
        description: treatment, control, or NULL for an arm that is not compared.
      - name: units
        data_type: bigint
        description: Its tasks, or requests that name none.
      - name: total
        data_type: double
        description: The sum of its values.
      - name: denominator
        data_type: double
        description: The sum of its denominators, which are 1 where there are none.
      - name: mean
        data_type: double
        description: total / denominator.
      - name: mean_variance
        data_type: double
        description: The variance of that mean. NULL unless its units differ.
      - name: is_yes_or_no
        data_type: boolean
        description: Each unit has one outcome, of 0 or 1.
      - name: in_both_arms
        data_type: bigint
        description: Its units that are also in another arm.
      - name: example_unit_id
        data_type: varchar
        description: One of those.
