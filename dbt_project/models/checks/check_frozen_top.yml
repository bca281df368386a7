models:
  - name: check_frozen_top
    description: One row per id in the week's briefs; none under 20 organic requests.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: organic_request_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of briefs other than probes that held it.
      - name: slot_share
        data_type: double
        config: {meta: {unit: share}}
        description: Its share of the week's slots.
      - name: days_since_last_access
        data_type: bigint
        description: Calendar days from the last tracked search that touched it to as-of.
      - name: salience_rank
        data_type: bigint
        description: Its place by salience among the week's served live items.
      - name: rank_without_access_best
        data_type: bigint
        description: Its best place once access counts are zero.
