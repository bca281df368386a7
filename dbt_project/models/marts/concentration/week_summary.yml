models:
  - name: week_summary
    description: >-
      One row per surface that has requests in the week. What is not measurable is NULL.
    columns:
      - name: surface
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: requests
        data_type: bigint
        description: Requests whose first row is in the week, probes included.
      - name: inferred_requests
        data_type: bigint
        description: Those whose rows had no request id.
      - name: slots
        data_type: bigint
        description: Rows of the week's requests.
      - name: distinct_items
        data_type: bigint
        description: Distinct ids served in the week, deleted ones included.
      - name: in_every_request
        data_type: bigint
        description: Ids present in all of the week's requests.
      - name: distinct_live
        data_type: bigint
        description: Distinct ids served in the week that are still in the snapshot.
      - name: top10_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of slots that the 10 most served ids took.
      - name: top20_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of slots that the 20 most served ids took.
      - name: gini_served
        data_type: double
        description: Population Gini of slots over the served ids.
      - name: gini_corpus
        data_type: double
        description: Population Gini of slots over live items, those with none included.
      - name: probe_requests
        data_type: bigint
        description: Requests that the probe rule matches, or that the source marks as probes.
      - name: organic_requests
        data_type: bigint
        description: Requests other than probes.
      - name: organic_slots
        data_type: bigint
        description: Rows of requests other than probes.
      - name: organic_distinct
        data_type: bigint
        description: Distinct ids in requests other than probes.
      - name: last_week_overlap
        data_type: double
        description: The share of this week's ids that were also served in the 7 days before.
      - name: fixed_minute_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of requests in minutes of the hour that hold three times an even share, over 8 or more separate hours.

unit_tests:
  # Slots of 3 and 1 have a Gini of 1/4. With a deleted id left out and three zeros, 3/4.
  - name: gini_has_two_universes_and_no_rule_means_no_probe_count
    model: week_summary
    given:
      - input: ref('stg_sessions')
        rows: []
      - input: ref('int_event_logs')
        rows: []
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", is_partial: false, has_probe_rule: false}]
      - input: ref('surface_summary')
        rows: [{surface: brief, live_items: 4, observed_since: "2026-01-05"}]
      - input: ref('int_serves')
        rows: []
      - input: ref('requests_by_minute')
        rows: []
      - input: ref('int_week_requests')
        rows: [{surface: brief, is_probe: false}, {surface: brief, is_probe: false}, {surface: brief, is_probe: false}]
      - input: ref('int_week_serves')
        rows: [{surface: brief}, {surface: brief}, {surface: brief}, {surface: brief}]
      - input: ref('week_items')
        rows:
          - {surface: brief, item_id: a, rank: 1, slots: 3, is_live: true, request_share: 1}
          - {surface: brief, item_id: gone, rank: 2, slots: 1, is_live: false, request_share: 0.3}
    expect:
      format: csv
      rows: |
        distinct_items,distinct_live,in_every_request,gini_served,gini_corpus,probe_requests,last_week_overlap
        2,1,1,0.25,0.75,,
