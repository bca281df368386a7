models:
  - name: week_items
    config: {meta: {by_surface: true}}
    description: >-
      One row per surface and id served in the week, deleted ids included. This is the rank curve.
    data_tests:
      - unique:
          name: unique_week_items_key
          arguments: {column_name: "(surface, item_id)"}
          config: {tags: [integrity, keys]}
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: slots
        data_type: bigint
        description: Its slots in the week, probes included.
      - name: requests
        data_type: bigint
        description: Requests that held it.
      - name: organic_slots
        data_type: bigint
        description: Its slots outside probes.
      - name: organic_requests
        data_type: bigint
        description: Requests other than probes that held it.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: kind
        data_type: varchar
        description: The item's kind.
      - name: title
        data_type: varchar
        description: The item's title. Reports show it only on request.
      - name: rank
        data_type: bigint
        description: Its place by slots; ties go by id.
      - name: slot_share
        data_type: double
        config: {meta: {unit: share}}
        description: Its share of the week's slots.
      - name: request_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of the week's requests that held it.
      - name: organic_request_share
        data_type: double
        config: {meta: {unit: share}}
        description: The same share without probes.
      - name: is_live
        data_type: boolean
        description: It is in the snapshot; NULL without a corpus.
      - name: days_since_last_access
        data_type: bigint
        description: Calendar days from the last tracked search that touched it to as-of.
