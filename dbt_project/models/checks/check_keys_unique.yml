models:
  - name: check_keys_unique
    description: One row per dbt test that is tagged integrity, as the audit ran it.
    columns:
      - name: test
        data_type: varchar
        description: The test's name.
      - name: failures
        data_type: bigint
        description: The rows that it returned, such as keys that occur more than once.
      - name: has_failed
        data_type: boolean
        description: Whether dbt counts that as an error.
