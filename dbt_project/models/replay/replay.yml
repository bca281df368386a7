sources:
  - name: replay
    schema: main
    description: The replay step makes these tables after dbt has run, with the columns below.
    tables:
      - name: replay_summary
        description: One row on the week's replay; none where it was skipped.
        columns:
          - name: requests
            data_type: bigint
            description: Requests of the week that were replayed, probes included.
          - name: reproduced
            data_type: bigint
            description: Those whose replayed set of ids equals the logged one.
          - name: reproduced_share
            data_type: double
            config: {meta: {unit: share}}
            description: reproduced / requests.
          - name: in_order
            data_type: bigint
            description: Those whose order equals the log's too.
          - name: states
            data_type: bigint
            description: The organic requests that the experiments use, called states.
          - name: matched
            data_type: bigint
            description: States that replay reproduces. Experiments count only these.
          - name: fidelity
            data_type: double
            description: matched / states.
          - name: first_state_at
            data_type: timestamp
            description: The first state's time.
          - name: last_state_at
            data_type: timestamp
            description: The last state's time.
          - name: hint
            data_type: varchar
            description: A change of policy that would reproduce more.
          - name: coverage_slots
            data_type: bigint
            description: Ids that drop out with no coverage slots, summed over matched states.
          - name: coverage_per_brief
            data_type: double
            description: coverage_slots / matched.
          - name: designated
            data_type: bigint
            description: Items that get the bonus.
          - name: ceiling_states
            data_type: bigint
            description: Matched states whose served set changes at a saturating dose.
          - name: ceiling
            data_type: double
            description: ceiling_states / matched.
          - name: saturation_dose
            data_type: double
            description: The dose above which no served set changes any more, from exact score crossings.
          - name: without_probes
            data_type: bigint
            description: States moved at a saturating dose once last-served times ignore the
              probes' rows. Later briefs are not simulated again.
          - name: probe_overlap
            data_type: bigint
            description: States that move both with the probes' rows and without them.
          - name: tie_cut_states
            data_type: bigint
            description: States whose cut splits a tie in the sort key and omits a designated item.
          - name: tie_cut_share
            data_type: double
            config: {meta: {unit: share}}
            description: tie_cut_states / matched. For one pool without deduplication, it bounds the ceiling.
          - name: same_stratum_share
            data_type: double
            config: {meta: {unit: share}}
            description: The share of entering ids that have the sort key of an id that leaves.
          - name: tie_break_share
            data_type: double
            config: {meta: {unit: share}}
            description: The share of matched states whose control changes when the last tie-break is reversed.
          - name: draws
            data_type: bigint
            description: Other seeds tried for picking the items that get the bonus.
          - name: draws_min
            data_type: double
            description: The fewest states that another draw moves.
          - name: draws_p5
            data_type: double
            description: The 5th percentile of states moved over the other draws.
          - name: draws_median
            data_type: double
            description: The median of states moved over the other draws.
          - name: draws_p95
            data_type: double
            description: The 95th percentile of states moved over the other draws.
          - name: draws_max
            data_type: double
            description: The most states that another draw moves.
          - name: draws_below_share
            data_type: double
            config: {meta: {unit: share}}
            description: The share of other draws that move fewer states than the configured one.
          - name: lever
            data_type: varchar
            description: The standard lever with the widest reach.
          - name: today_items
            data_type: bigint
            description: Distinct items that today's policy serves in closed loop.
          - name: lever_items
            data_type: bigint
            description: Distinct items that the widest standard lever serves in closed loop.
      - name: replay_evidence
        description: One row per kind of evidence for replay.
        columns:
          - name: evidence_id
            data_type: varchar
            description: What figures and checks name under needs.
          - name: basis
            data_type: varchar
            description: How sure it is.
          - name: reason
            data_type: varchar
            description: Why it is not exact.
      - name: fidelity_by_day
        description: One row per day of replayed requests.
        columns:
          - name: day
            data_type: date
            description: The UTC day.
          - name: requests
            data_type: bigint
            description: Requests replayed.
          - name: reproduced
            data_type: bigint
            description: Those that equal the log as sets.
          - name: reproduced_share
            data_type: double
            config: {meta: {unit: share}}
            description: reproduced / requests.
      - name: replay_misses
        description: One row for each of the last 200 requests that replay did not reproduce.
        columns:
          - name: request_id
            data_type: varchar
            description: The request.
          - name: requested_at
            data_type: timestamp
            description: Its time.
          - name: agent
            data_type: varchar
            description: Its agent.
          - name: only_logged
            data_type: varchar
            description: Ids in the log and not in the replay.
          - name: only_replayed
            data_type: varchar
            description: Ids in the replay and not in the log.
      - name: dose_response
        description: One row per configured dose.
        columns:
          - name: dose
            data_type: double
            description: The dose.
          - name: moved
            data_type: bigint
            description: States whose served set differs from their control.
          - name: moved_share
            data_type: double
            config: {meta: {unit: share}}
            description: moved / matched.
          - name: churn
            data_type: bigint
            description: Ids that enter, summed over states.
      - name: dose_curve
        description: One row per exact dose at which the number of moved states changes.
        columns:
          - name: above_dose
            data_type: double
            description: The row holds above this dose, up to the next row's.
          - name: moved
            data_type: bigint
            description: States whose served set differs from the control.
          - name: moved_share
            data_type: double
            config: {meta: {unit: share}}
            description: moved / matched.
      - name: dose_thresholds
        description: One row per state that some dose moves.
        columns:
          - name: request_id
            data_type: varchar
            description: The state.
          - name: first_dose
            data_type: double
            description: Its set first changes above this dose; 0 where any bonus breaks a tie.
          - name: last_dose
            data_type: double
            description: Its set last changes above this dose.
      - name: replay_moves
        config: {meta: {needs: [replay.states, replay.bonus]}}
        description: One row per experiment and state that it moves.
        columns:
          - name: experiment
            data_type: varchar
            description: A dose, the ceiling, a resolution, a tie-break, or without probes.
          - name: request_id
            data_type: varchar
            description: The state.
          - name: entering_ids
            data_type: varchar[]
            description: The ids that the bonus brings in.
      - name: ceiling_by_resolution
        description: One row per resolution of the last-served time. Both arms are truncated, and
          the sets need not be nested.
        columns:
          - name: step
            data_type: bigint
            description: Its place, finest first.
          - name: resolution
            data_type: varchar
            description: second, minute, hour or day.
          - name: moved
            data_type: bigint
            description: States whose served set differs from their control.
          - name: moved_share
            data_type: double
            config: {meta: {unit: share}}
            description: moved / matched.
          - name: churn
            data_type: bigint
            description: Ids that enter, summed over states.
          - name: in_common
            data_type: bigint
            description: Moved states that also move in the log as it is.
          - name: controls_changed
            data_type: bigint
            description: States whose control differs from the logged set.
          - name: draws_min
            data_type: double
            description: The fewest states that another draw moves at this resolution.
          - name: draws_p5
            data_type: double
            description: The 5th percentile over the other draws.
          - name: draws_median
            data_type: double
            description: The median over the other draws.
          - name: draws_p95
            data_type: double
            description: The 95th percentile over the other draws.
          - name: draws_max
            data_type: double
            description: The most states that another draw moves.
      - name: ceiling_by_draw
        config: {meta: {needs: [replay.states, replay.bonus]}}
        description: One row per draw, which is another seed.
        columns:
          - name: draw
            data_type: bigint
            description: Its number.
          - name: seed
            data_type: varchar
            description: Its seed.
          - name: moved
            data_type: bigint
            description: States that it moves at a saturating dose.
      - name: ceiling_distribution
        description: One row per number of states that some other draw moves.
        columns:
          - name: moved
            data_type: bigint
            description: States moved.
          - name: draws
            data_type: bigint
            description: Draws that move that many.
          - name: is_own
            data_type: boolean
            description: The configured seed moves that many too.
      - name: tie_breaks
        description: One row per other way to break the last tie, which the audited code leaves to its database.
        columns:
          - name: tie_break
            data_type: varchar
            description: The order that replaces id ascending.
          - name: moved
            data_type: bigint
            description: States whose served set differs from their control.
          - name: moved_share
            data_type: double
            config: {meta: {unit: share}}
            description: moved / matched.
          - name: churn
            data_type: bigint
            description: Ids that enter, summed over states.
          - name: in_common
            data_type: bigint
            description: Moved states that also move in the log as it is.
          - name: controls_changed
            data_type: bigint
            description: States whose control differs from the logged set.
      - name: crowded_out_items
        description: >-
          One row per item that would win a place by score in a caller's latest reproduced brief, and
          wins none because that brief has high-pain items and coverage slots.
        columns:
          - name: item_id
            data_type: varchar
            description: The item's id, as text.
      - name: stage_ablation
        description: One row per stage of the composer, removed alone.
        columns:
          - name: step
            data_type: bigint
            description: Its place.
          - name: removed
            data_type: varchar
            description: The stage.
          - name: briefs_changed
            data_type: bigint
            description: Matched states whose served set changes without it.
          - name: main_items
            data_type: bigint
            description: Distinct items in those states' main slots.
      - name: levers
        description: One row for today's policy and one per standard lever, each run in closed loop over the week's requests.
        columns:
          - name: rank
            data_type: bigint
            description: 0 for today's policy, and then by distinct items.
          - name: lever
            data_type: varchar
            description: The change, in words.
          - name: change
            data_type: varchar
            description: The change, as settings for what-if.
          - name: distinct_items
            data_type: bigint
            description: Distinct items served.
          - name: items_gained
            data_type: bigint
            description: How many more than today's.
          - name: top10_share
            data_type: double
            config: {meta: {unit: share}}
            description: The share of slots that the 10 most served items take.
          - name: mean_salience
            data_type: double
            description: Mean salience of a slot, by today's formula.
          - name: salience_given_up
            data_type: double
            description: Today's mean salience minus this one.
