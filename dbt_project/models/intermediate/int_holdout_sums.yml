models:
  - name: int_holdout_sums
    description: >-
      One row per comparison and calendar week, with sums that add up over the weeks. Of one task: n
      counts its draws and k those kept; z is k less what the rates expect, v its variance, and zk
      its part from the kept draws; c is the sum of the products of two draws; o is 1 if it has an
      outcome, y is that outcome's deviation and w its weight.
    columns:
      - {name: scope, data_type: varchar}
      - {name: subject, data_type: varchar}
      - {name: week, data_type: timestamp}
      - {name: first_at, data_type: timestamp}
      - {name: last_at, data_type: timestamp}
      - {name: in_both_arms, data_type: bigint}
      - {name: example_unit_id, data_type: varchar}
      - {name: least_y, data_type: double}
      - {name: most_y, data_type: double}
      - {name: n, data_type: double}
      - {name: k, data_type: double}
      - {name: z, data_type: double}
      - {name: v, data_type: double}
      - {name: z_z, data_type: double}
      - {name: c, data_type: double}
      - {name: c_c, data_type: double}
      - {name: o, data_type: double}
      - {name: o_n, data_type: double}
      - {name: o_k, data_type: double}
      - {name: o_z, data_type: double}
      - {name: o_v, data_type: double}
      - {name: o_z_z, data_type: double}
      - {name: n_y, data_type: double}
      - {name: n_w, data_type: double}
      - {name: k_w, data_type: double}
      - {name: z_y, data_type: double}
      - {name: z_w, data_type: double}
      - {name: zk_w, data_type: double}
      - {name: z_z_y_y, data_type: double}
      - {name: z_z_y_w, data_type: double}
      - {name: z_z_w_w, data_type: double}
      - {name: v_y_y, data_type: double}
      - {name: v_y_w, data_type: double}
      - {name: v_w_w, data_type: double}
      - {name: c_variance, data_type: double}
