models:
  - name: check_few_conflicts
    description: One row per pair that the judge takes for a conflict, and whose older item was served this week.
    columns:
      - name: item_id
        data_type: varchar
        description: The older item.
      - name: newer_item_id
        data_type: varchar
        description: The newer.
      - name: with_both
        data_type: bigint
        description: The requests that held both.
      - name: with_older_only
        data_type: bigint
        description: Those that held the older alone, after the newer was written.
      - name: requests_with_both
        data_type: bigint
        description: The requests that held both sides of any conflict.
      - name: requests
        data_type: bigint
        description: Those, and the ones that held only an older side.
      - name: request_share
        data_type: double
        description: Those over the week's requests that had a result.
