# Each test has faulty rows beside healthy ones, and expects the column that the suite judges.
unit_tests:
  - name: only_ranked_briefs_can_have_a_frozen_top
    model: check_frozen_top
    given:
      - input: ref('week_items')
        rows:
          - {surface: brief, item_id: frozen, organic_request_share: 1}
          - {surface: brief, item_id: rotating, organic_request_share: 0.25}
          - {surface: brief, item_id: in_the_index, organic_request_share: 1}
          - {surface: search, item_id: popular, organic_request_share: 1}
      - input: ref('week_summary')
        rows: [{surface: brief, requests: 20}, {surface: search, requests: 20}]
      - input: ref('salience_ranks')
        rows: [{item_id: frozen, rank: 1}]
      - input: ref('int_serves')
        rows:
          - {source: ranker, surface: brief, item_id: frozen}
          - {source: loader, surface: brief, item_id: in_the_index}
      - input: source('audit', 'source_kinds')
        rows: [{kind: loader, capability: delivers_whole_index}]
    expect:
      rows:
        - {item_id: frozen, organic_request_share: 1, salience_rank: 1}
        - {item_id: rotating, organic_request_share: 0.25, salience_rank: null}

  - name: only_a_regular_feed_that_has_stopped_is_overdue
    model: check_ingestion_fresh
    given:
      - input: source('audit', 'run')
        rows:
          - {snapshot_id: 1, snapshot_as_of: "2026-03-31", as_of: "2026-03-31", is_late: false, prefix_depth: 1}
      - {input: ref('int_live_items'), rows: []}
      - {input: ref('int_live_item_details'), rows: []}
      - {input: ref('int_activity'), rows: []}
      - {input: ref('stg_requests'), rows: []}
      - {input: "source('audit', 'observations')", rows: []}
      - input: ref('stg_item_details')
        format: sql
        rows: |
          select 1 as snapshot_id, path, null::varchar as owner_id, last_at - to_days(pause * step) as created_at
          from (values
              ('stopped/a', timestamp '2026-03-24', 1),
              ('daily/a', timestamp '2026-03-30', 1),
              ('weekly/a', timestamp '2026-03-24', 7),
              ('irregular/a', timestamp '2026-03-01', 10),
              ('retired/a', timestamp '2026-01-15', 1)
          ) as feeds (path, last_at, pause), range(5) as steps (step)
    expect:
      rows:
        - {path_prefix: (whole store), silent_days: 1, overdue_days: 0}
        - {path_prefix: stopped/, silent_days: 7, overdue_days: 7}
        - {path_prefix: daily/, silent_days: 1, overdue_days: 0}
        - {path_prefix: weekly/, silent_days: 7, overdue_days: 0}
        - {path_prefix: irregular/, silent_days: 30, overdue_days: 0}

  - name: an_instrument_is_silent_while_requests_go_on_without_it
    model: check_instrument_alive
    given:
      - input: source('audit', 'run')
        rows: [{as_of: "2026-02-01", is_late: false}]
      # A request a day until the 21st. The agent stops on the 9th, and the scope was always rare.
      - input: ref('stg_requests')
        format: sql
        rows: |
          select
              'log' as source, 'brief' as surface, 'r' || day as request_id, 'logged' as id_origin,
              make_timestamp(2026, 1, day, 0, 0, 0) as requested_at,
              if(day <= 9, 'ada', null) as agent,
              if(day = 5, 'work', null) as scope
          from range(1, 22) as days (day)
      - input: ref('int_event_logs')
        rows: [{source: log, surface: brief}]
      - {input: ref('int_live_items'), rows: []}
      - input: ref('stg_deliveries')
        rows: [{delivered_at: "2026-01-15"}]
      - {input: ref('stg_searches'), rows: []}
      - {input: "source('audit', 'source_kinds')", rows: []}
    expect:
      rows:
        - {instrument: "brief log: agent", rows_since: 12, silent_days: 12}
        - {instrument: "brief log: request id", rows_since: 0, silent_days: 0}
        - {instrument: delivery log, rows_since: 6, silent_days: 0}

  - name: a_log_has_changed_if_it_lost_or_edited_rows_since_the_last_audit
    model: check_log_append_only
    given:
      - input: source('audit', 'run')
        rows: [{as_of: "2026-01-12", last_audit_as_of: "2026-01-05", is_late: false}]
      - input: source('audit', 'loads')
        rows: [{load_id: 1, as_of: "2026-01-05"}, {load_id: 2, as_of: "2026-01-12"}]
      - input: source('audit', 'ledger')
        format: csv
        rows: |
          load_id,source,had,skipped,held,rejected,is_edited
          2,whole,10,6,3,1,false
          2,pruned,10,0,7,0,false
          2,edited,10,0,10,0,true
          2,rotating,,0,0,0,false
          1,reported_before,10,0,0,0,false
    expect:
      rows:
        - {source: whole, rows_changed: 0}
        - {source: pruned, rows_changed: 3}
        - {source: edited, rows_changed: 1}

  - name: an_empty_day_is_a_gap_unless_that_weekday_is_always_off
    model: check_log_gaps
    given:
      - input: ref('stg_sessions')
        rows: []
      - input: source('audit', 'run')
        rows: [{window_end: "2026-01-19"}]
      # Six requests on each working day of the week before.
      - input: ref('stg_requests')
        format: sql
        rows: |
          select 'log' as source, 'brief' as surface, make_timestamp(2026, 1, day, hour, 0, 0) as requested_at
          from range(5, 10) as days (day), range(6) as hours (hour)
      - input: ref('int_event_logs')
        rows: [{source: log, surface: brief}]
      - {input: ref('int_activity'), rows: []}
      - {input: ref('int_days'), rows: []}
      - {input: "source('audit', 'settings')", rows: []}
      - input: ref('week_days')
        rows:
          - {surface: brief, day: "2026-01-12", requests: 1, is_partial: false}
          - {surface: brief, day: "2026-01-13", requests: 0, is_partial: false}
          - {surface: brief, day: "2026-01-14", requests: 0, is_partial: true}
          - {surface: brief, day: "2026-01-17", requests: 0, is_partial: false}
    expect:
      rows:
        - {weekday: Monday, missing_requests: 0}
        - {weekday: Tuesday, missing_requests: 6}
        - {weekday: Saturday, missing_requests: 0}

  - name: content_that_came_back_is_no_mass_deletion
    model: check_mass_deletion
    given:
      - input: ref('history_summary')
        rows:
          - {baseline_items: 100, deleted: 50, reingested: 0, lost: 50}
          - {baseline_items: 100, deleted: 50, reingested: 50, lost: 0}
    expect:
      rows:
        - {reingested: 0, lost_share: 0.5}
        - {reingested: 50, lost_share: 0}

  - name: a_pool_is_exhausted_only_while_unserved_items_lie_outside_it
    model: check_pool_exhausted
    given:
      - input: ref('pool_summary')
        rows:
          - {eligible: 8, never_served: 0, unserved_outside: 5}
          - {eligible: 0, never_served: 0, unserved_outside: 5}
          - {eligible: 4, never_served: 3, unserved_outside: 5}
          - {eligible: 6, never_served: 0, unserved_outside: 0}
          - {eligible: 7}
    expect:
      rows:
        - {eligible: 8, exhaustion: 1}
        - {eligible: 0, exhaustion: 1}
        - {eligible: 4, exhaustion: 0.25}
        - {eligible: 6, exhaustion: 0}

  - name: unreadable_rows_count_against_their_own_source
    model: check_rows_readable
    given:
      - input: source('audit', 'ledger')
        rows: [{source: damaged}, {source: damaged}, {source: clean}]
      - input: ref('rejected_rows')
        rows:
          - {source: damaged, file: log, location: line 1, reason: not JSON}
          - {source: damaged, file: log, location: line 2, reason: no id}
    expect:
      rows:
        - {source: damaged, unreadable: 2, example: "log, line 1: not JSON"}
        - {source: clean, unreadable: 0, example: null}

  - name: only_serves_after_the_deletion_and_its_grace_count
    model: check_served_after_deletion
    given:
      - input: ref('int_known_items')
        rows:
          - {item_id: ghost, gone_at: "2026-01-06"}
          - {item_id: just_gone, gone_at: "2026-01-06"}
          - {item_id: live}
      - input: ref('int_week_serves')
        rows:
          - {item_id: ghost, requested_at: "2026-01-05"}
          - {item_id: ghost, requested_at: "2026-01-06 00:06:00"}
          - {item_id: just_gone, requested_at: "2026-01-06 00:04:00"}
          - {item_id: live, requested_at: "2026-01-07"}
    expect:
      rows: [{item_id: ghost, slots: 1}]

  - name: either_log_can_show_that_the_treated_arm_was_served
    model: check_shadow_not_served
    given:
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12"}]
      - input: ref('stg_shadow')
        format: sql
        rows: |
          select *, agent as request_id, timestamp '2026-01-06' as requested_at, ['a'] as control_ids
          from (values
              ('healthy', 'shadow', 'control', ['b']),
              ('equal_arms', 'shadow', 'control', ['a']),
              ('admitted', 'shadow', 'treated', ['b']),
              ('hidden', 'shadow', 'control', ['b']),
              ('live_trial', 'active', 'treated', ['b'])
          ) as records (agent, mode, arm_served, treated_ids)
      - input: ref('int_week_requests')
        rows:
          - {surface: brief, request_id: "1", agent: healthy, requested_at: "2026-01-06"}
          - {surface: brief, request_id: "2", agent: equal_arms, requested_at: "2026-01-06"}
          - {surface: brief, request_id: "3", agent: hidden, requested_at: "2026-01-06 00:00:01"}
      - input: ref('int_week_serves')
        rows:
          - {surface: brief, request_id: "1", item_id: a}
          - {surface: brief, request_id: "2", item_id: a}
          - {surface: brief, request_id: "3", item_id: b}
    expect:
      rows:
        - {request_id: healthy, treated_briefs: 0}
        - {request_id: equal_arms, treated_briefs: 0}
        - {request_id: admitted, treated_briefs: 1}
        - {request_id: hidden, treated_briefs: 1}

  - name: a_brief_is_short_against_its_agents_usual_size_in_either_week
    model: check_short_requests
    given:
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", as_of: "2026-01-12"}]
      - input: ref('int_serves')
        rows:
          - {surface: brief, request_id: old, agent: shrunk, served_at: "2026-01-01"}
          - {surface: brief, request_id: old, agent: shrunk, served_at: "2026-01-01"}
      - input: ref('int_week_requests')
        format: csv
        rows: |
          source,surface,request_id,agent,requested_at,is_probe
          log,brief,full,uneven,2026-01-06,false
          log,brief,short,uneven,2026-01-06,false
          log,brief,small,steady,2026-01-06,false
          log,brief,empty_probe,steady,2026-01-06,true
          log,brief,halved,shrunk,2026-01-06,false
          log,brief,withheld,steady,2026-01-06,false
      - input: ref('int_week_serves')
        format: csv
        rows: |
          surface,request_id,item_id
          brief,full,a
          brief,full,b
          brief,short,a
          brief,small,a
          brief,halved,a
      - input: ref('stg_holdouts')
        rows: [{request_id: withheld, item_id: a, is_withheld: true}]
      - {input: "source('audit', 'source_kinds')", rows: []}
    expect:
      rows:
        - {agent: uneven, usual_slots: 2, short_share: 0.5}
        - {agent: steady, usual_slots: 1, short_share: 0}
        - {agent: shrunk, usual_slots: 2, short_share: 1}

  - name: an_id_is_unknown_only_if_served_between_two_snapshots_that_lack_it
    model: check_unknown_served_ids
    given:
      - input: ref('history_summary')
        rows: [{baseline_as_of: "2026-01-06", snapshot_as_of: "2026-01-12"}]
      - input: ref('int_known_items')
        rows: [{item_id: known}]
      - input: ref('int_week_serves')
        rows:
          - {item_id: known, requested_at: "2026-01-07"}
          - {item_id: unknown, requested_at: "2026-01-07"}
          - {item_id: before_the_baseline, requested_at: "2026-01-05"}
    expect:
      rows: [{item_id: unknown, slots: 1}]
