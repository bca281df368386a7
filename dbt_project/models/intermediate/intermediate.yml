models:
  - name: int_live_items
    description: One row per item in the run's snapshot, rebuilt from the changes up to it.
  - name: int_event_logs
    description: One row per source and surface whose events count, with the log's span.
  - name: int_search_gaps
    description: One row per search before as-of whose record lacks some or all of its results.
  - name: int_tombstones
    description: One row per item that the run's snapshot still lists, marked as deleted.
  - name: int_surfaces
    description: One row per surface, saying whether events or a live counter observe it.
  - name: int_serves
    description: One row per slot logged before as-of, in the logs that count.
  - name: int_hashed_ids
    description: One row per other name of a live item, which is its content's hash or the path that it was moved from.
  - name: int_serve_rollup
    description: >-
      Totals of the slots logged before the week, by source, surface, agent and logged id. It is
      incremental, and adds only new rows to the last run's totals.
  - name: int_earlier_serves
    description: The rollup's rows for the logs that count.
  - name: int_serve_totals
    description: One row per surface, agent and served id, deleted ids included.
  - name: int_item_records
    description: One row per surface and id that has an event or ever had a positive counter.
  - name: int_week_requests
    description: One row per request of the week, marked as probe or organic.
    data_tests:
      - unique:
          name: unique_int_week_requests_key
          arguments: {column_name: "(surface, request_id)"}
          config: {tags: [integrity, keys]}
  - name: int_week_serves
    description: One row per slot of the week's requests.
  - name: int_days
    description: One row per UTC day of the week that had begun at as-of.
  - name: int_pool_paths
    description: One row per coverage sub-pool and corpus path that its patterns match.

unit_tests:
  - name: a_snapshot_is_the_latest_change_up_to_it
    model: int_live_items
    given:
      - input: source('audit', 'run')
        rows: [{snapshot_id: 2, as_of: "2026-01-10"}]
      - input: ref('stg_item_changes')
        rows:
          - {snapshot_id: 1, change: added, item_id: edited, access_count: 1}
          - {snapshot_id: 2, change: changed, item_id: edited, access_count: 2}
          - {snapshot_id: 3, change: changed, item_id: edited, access_count: 3}
          - {snapshot_id: 1, change: added, item_id: gone}
          - {snapshot_id: 2, change: removed, item_id: gone}
          - {snapshot_id: 1, change: added, item_id: tombstone, deleted_at: "2026-01-09"}
          - {snapshot_id: 3, change: added, item_id: later}
    expect:
      rows: [{item_id: edited, access_count: 2}]

  - name: a_shadow_log_yields_to_the_main_log
    model: int_event_logs
    given:
      - input: ref('int_canary_echoes')
        rows: []
      - input: ref('stg_sessions')
        rows: []
      - input: source('audit', 'run')
        rows: [{as_of: "2026-01-10"}]
      - input: ref('stg_rejects')
        rows: []
      - input: ref('int_search_gaps')
        rows: []
      - input: source('audit', 'observations')
        rows:
          - {source: main, subject: brief, evidence: events, is_copy: false, is_complete: true}
          - {source: shadow, subject: brief, evidence: events, is_copy: true, is_complete: false}
      - input: ref('stg_requests')
        rows:
          - {source: main, surface: brief, requested_at: "2026-01-09"}
          - {source: main, surface: brief, requested_at: "2026-01-10"}
          - {source: shadow, surface: brief, requested_at: "2026-01-09"}
    expect:
      rows: [{source: main, requests: 1, is_complete: true}]

  - name: a_search_with_lost_results_spoils_only_the_search_log
    model: int_event_logs
    given:
      - input: ref('int_canary_echoes')
        rows: []
      - input: ref('stg_sessions')
        rows: []
      - input: source('audit', 'run')
        rows: [{as_of: "2026-01-10"}]
      - input: ref('stg_rejects')
        rows: []
      - input: ref('int_search_gaps')
        rows: [{source: s}]
      - input: source('audit', 'observations')
        rows:
          - {source: s, subject: brief, evidence: events, is_copy: false, is_complete: true}
          - {source: s, subject: search, evidence: events, is_copy: false, is_complete: true}
      - input: ref('stg_requests')
        rows:
          - {source: s, surface: brief, requested_at: "2026-01-09"}
          - {source: s, surface: search, requested_at: "2026-01-09"}
    expect:
      rows: [{surface: brief, is_complete: true}, {surface: search, is_complete: false}]

  - name: unknown_results_are_a_gap_and_no_results_are_not
    model: int_search_gaps
    given:
      - input: source('audit', 'source_kinds')
        rows: [{kind: traces, capability: counts_results}]
      - input: source('audit', 'run')
        rows: [{as_of: "2026-01-10"}]
      - input: ref('stg_searches')
        format: csv
        rows: |
          source,request_id,searched_at,result_count,error
          traces,whole,2026-01-09,1,
          traces,empty,2026-01-09,0,
          traces,failed,2026-01-09,,timeout
          traces,cut,2026-01-09,5,
          traces,cut somewhere,2026-01-09,,
          traces,unknown,2026-01-09,,
          traces,later,2026-01-10,,
          traces,withheld,2026-01-09,1,
          searches,calls only,2026-01-09,3,
      - input: ref('stg_holdouts')
        rows: [{request_id: withheld, item_id: a, is_withheld: true}]
      - input: ref('stg_serves')
        rows:
          - {source: traces, request_id: whole}
          - {source: traces, request_id: cut}
          - {source: traces, request_id: cut somewhere}
    expect:
      rows:
        - {request_id: cut, is_truncated: true}
        - {request_id: cut somewhere, is_truncated: true}
        - {request_id: unknown, is_truncated: false}

  - name: a_tombstone_stands_until_it_is_purged_or_revived
    model: int_tombstones
    given:
      - input: source('audit', 'run')
        rows: [{snapshot_id: 2, as_of: "2026-01-10"}]
      - input: ref('stg_item_changes')
        format: csv
        rows: |
          snapshot_id,change,item_id,deleted_at
          1,added,standing,2026-01-01
          1,added,purged,2026-01-01
          2,removed,purged,
          1,added,revived,2026-01-01
          2,changed,revived,
          2,added,after as-of,2026-01-11
    expect:
      rows: [{item_id: standing}]

  - name: a_counter_that_is_zero_everywhere_observes_nothing
    model: int_surfaces
    given:
      - input: ref('int_event_logs')
        rows: []
      - input: source('audit', 'observations')
        rows: [{subject: search, evidence: counter, is_complete: true}]
      - input: ref('int_live_items')
        rows: [{item_id: a, access_count: 0}]
    expect:
      rows:
        - {surface: brief, is_observed: false, has_dead_counter: false}
        - {surface: search, is_observed: false, has_dead_counter: true}

  - name: the_week_is_half_open_and_probes_follow_the_rules
    model: int_week_requests
    given:
      - input: ref('int_canary_echoes')
        rows: []
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12", probes_without_agent: true}]
      - input: source('audit', 'probes')
        rows: [{agent: monitor}]
      - input: ref('int_named_probes')
        rows: [{source: s, surface: brief, request_id: listed}]
      - input: ref('int_event_logs')
        rows: [{source: s, surface: brief}]
      - input: ref('stg_requests')
        format: csv
        rows: |
          source,surface,request_id,requested_at,agent,is_marked_probe
          s,brief,before,2026-01-04 23:59:59,a,false
          s,brief,first,2026-01-05 00:00:00,a,false
          s,brief,listed,2026-01-06 00:00:00,a,false
          s,brief,by_agent,2026-01-06 00:00:00,monitor,false
          s,brief,no_agent,2026-01-06 00:00:00,,false
          s,brief,after,2026-01-12 00:00:00,a,false
    expect:
      rows:
        - {request_id: first, is_probe: false}
        - {request_id: listed, is_probe: true}
        - {request_id: by_agent, is_probe: true}
        - {request_id: no_agent, is_probe: true}

  - name: patterns_fold_ascii_only_and_a_bare_request_adds_none
    model: int_pool_paths
    given:
      - input: source('audit', 'policy')
        rows: [{has_coverage: true, global_scope: global, global_window_days: 30, local_window_days: 7}]
      - input: source('audit', 'path_patterns')
        rows:
          - {role: global, pattern: "é/%"}
          - {role: agent, pattern: "sessions/{agent}/%"}
          - {role: scope, pattern: "{scope}/%"}
      - input: ref('int_week_requests')
        rows: [{surface: brief, agent: ada, scope: global}, {surface: brief, scope: global}]
      - input: ref('int_live_items')
        rows: [{path: é/a}, {path: É/a}, {path: Sessions/ADA/a}, {path: sessions/bo/a}, {path: global/a}]
    expect:
      rows:
        - {sub_pool: global, path: é/a, window_days: 30}
        - {sub_pool: local, path: Sessions/ADA/a, window_days: 7}
