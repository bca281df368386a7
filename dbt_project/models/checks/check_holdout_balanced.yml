models:
  - name: check_holdout_balanced
    description: >-
      One row per test of a whole experiment's randomisation, and per item or kind that fails one.
    columns:
      - name: test
        data_type: varchar
        description: both_arms, share, missing, together, trial_both_arms or trial_share.
      - name: item_id
        data_type: varchar
        description: The item, if the test is of one.
      - name: is_whole
        data_type: boolean
        description: The test is of the whole experiment.
      - name: chi_square
        data_type: double
        description: The test's statistic, with one degree of freedom.
      - name: faults
        data_type: integer
        description: 1 if the test fails, else 0.
      - name: problem
        data_type: varchar
        description: What is wrong, as a sentence.
