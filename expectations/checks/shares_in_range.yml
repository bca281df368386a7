kind: integrity
title: Shares lie between 0 and 1
rule: The shares, coverages and Gini coefficients of the exposure, week, pool and delivery marts lie in [0, 1].
when_empty: No share is measurable.
why: A share outside that range has a numerator and a denominator that count different things.
advice: Look for a recent edit to the model that is named. The run's warehouse is kept under work/.
expectations:
  delivery_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: verified_share, min_value: 0, max_value: 1}
  exposure_by_age:
    - type: expect_column_values_to_be_between
      kwargs: {column: exposed_share, min_value: 0, max_value: 1}
  exposure_by_kind:
    - type: expect_column_values_to_be_between
      kwargs: {column: exposed_share, min_value: 0, max_value: 1}
  exposure_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: exposed_share, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: no_record_share, min_value: 0, max_value: 1}
  lorenz_curve:
    - type: expect_column_values_to_be_between
      kwargs: {column: item_share, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: slot_share, min_value: 0, max_value: 1}
  pool_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: share, min_value: 0, max_value: 1}
  surface_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: coverage, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: uniform_coverage, min_value: 0, max_value: 1}
  week_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: top10_share, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: top20_share, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: gini_served, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: gini_corpus, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: last_week_overlap, min_value: 0, max_value: 1}
    - type: expect_column_values_to_be_between
      kwargs: {column: fixed_minute_share, min_value: 0, max_value: 1}
