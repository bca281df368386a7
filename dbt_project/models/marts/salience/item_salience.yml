models:
  - name: item_salience
    config: {meta: {needs: [corpus, salience]}}
    description: >-
      One row per live item, keyed by item_id, scored at as-of. Empty without a policy.
    columns:
      - name: item_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: The item's id, as text.
      - name: importance_term
        data_type: double
        description: Importance in [0, 1], with the kind's default where it is missing.
      - name: recency_term
        data_type: double
        description: Recency in [0, 1].
      - name: pain_term
        data_type: double
        description: Pain in [0, 1].
      - name: access_term
        data_type: double
        description: The access term in [0, 1].
      - name: never_decays
        data_type: boolean
        description: It has no positive retention, so its recency stays 1.
      - name: salience
        data_type: double
        description: The policy's score at as-of.
      - name: salience_without_access
        data_type: double
        description: The score with the access count at zero and recency kept.
      - name: salience_never_accessed
        data_type: double
        description: The score with no access history, so recency runs from the item's own date.
      - name: is_access_stale
        data_type: boolean
        description: Its last access is older than the policy's stale_after_days; NULL if never accessed.

unit_tests:
  - name: recency_falls_through_nulls_only
    model: item_salience
    given:
      - input: source('audit', 'run')
        rows: [{as_of: "2026-01-21"}]
      - input: source('audit', 'kind_importance')
        rows: [{kind: lesson, importance: 0.9}]
      - input: source('audit', 'policy')
        rows: [{has_salience: true, access_saturation: 1000, default_importance: 0.4, undated_recency: 0.5}]
      - input: ref('int_live_items')
        format: csv
        rows: |
          item_id,kind,importance,retention_days,dated_at,last_accessed_at,is_last_access_unreadable,access_count
          old,lesson,,10,2026-01-01,,false,
          touched,x,,10,2026-01-01,2026-01-11,false,5000
          garbled,x,7,10,2026-01-01,,true,-3
          future,x,-1,10,2027-01-01,,false,0
          forever,x,0.5,0,2020-01-01,,false,0
    expect:
      format: csv
      rows: |
        item_id,importance_term,recency_term,access_term,never_decays
        old,0.9,0.25,0,false
        touched,0.4,0.5,1,false
        garbled,1,0.5,0,false
        future,0,1,0,false
        forever,0.5,1,0,true
