models:
  - name: shadow_summary
    description: >-
      One row on the week's shadowed requests, probes excluded; none if there are none.
    columns:
      - name: states
        data_type: bigint
        description: Shadowed requests other than probes.
      - name: moved
        data_type: bigint
        description: States whose treated set of ids differs from the control set.
      - name: churn
        data_type: bigint
        description: Ids that enter the treated arm, summed over states.
      - name: treated_served
        data_type: bigint
        description: States in which the treated arm was the one served.

unit_tests:
  - name: a_change_of_order_is_no_churn
    model: shadow_summary
    given:
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12", probes_without_agent: true}]
      - input: source('audit', 'probes')
        rows: []
      - input: ref('stg_shadow')
        format: sql
        rows: |
          select *, 'r' as request_id, 'control' as arm_served, timestamp '2026-01-06' as requested_at
          from (values
            ('a', ['1', '2'], ['2', '1']), ('a', ['1', '2'], ['3', '4']), (null, ['1'], ['2'])
          ) as shadow (agent, control_ids, treated_ids)
    expect:
      rows: [{states: 2, moved: 1, churn: 2}]
