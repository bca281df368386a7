kind: integrity
title: Keys are unique
rule: Every dbt test tagged keys passes. These tests check that the models' keys are unique.
seen: >-
  {% for row in rows %}{{ row.test }} found {{ row.failures | things('faulty row') }}{{ ', ' if not
  loop.last }}{% endfor %}
why: A repeated key multiplies rows in every join after it.
advice: Look for a recent edit to the model that is named. The run's warehouse is kept under work/.
expectations:
  check_keys_unique:
    - type: expect_column_values_to_be_in_set
      kwargs: {column: has_failed, value_set: [false]}
