id: replay
title: Replay
details_only: true
lead:
  - Composing the week's requests again reproduces {replay.reproduced} of {replay.requests}.
  - Changes are tried on one stretch of the week, in which it reproduces {replay.matched} of {replay.states}.
  - The widest lever would take the week from {levers.today_items} distinct items to {levers.best_items}.
  - However large a bonus the designated items get, it changes {replay.ceiling} of briefs, since it only reorders items that were last served at the same instant.
  - The bonus stops mattering above a dose of {replay.saturation_dose}.
caveat: Levers are ranked by reach. Nothing here shows that the items they add would help an agent.

figures:
  - id: replay.requests
    label: Requests composed again
    value: replay_summary.requests
    universe: &week The week's requests, up to replay.max_requests
    needs: &run [replay.run]
  - id: replay.reproduced
    label: Reproduced as sets
    value: replay_summary.reproduced
    universe: *week
    needs: *run
  - id: replay.in_order
    label: Reproduced in order too
    value: replay_summary.in_order
    universe: *week
    needs: *run
    undefined: A ranker's lists do not give the order of a whole brief.
  - id: replay.states
    label: States
    value: replay_summary.states
    universe: &stretch Organic requests from {first_state_at} to {last_state_at}
    needs: *run
    undefined: &probes Every replayed request is a probe.
  - id: replay.matched
    label: States reproduced
    value: replay_summary.matched
    universe: *stretch
    needs: *run
    undefined: *probes
  - id: replay.fidelity
    label: Fidelity
    value: replay_summary.fidelity
    unit: share
    numerator: matched
    denominator: states
    universe: *stretch
    needs: *run
    undefined: *probes
  - id: replay.coverage_slots
    label: Slots that the coverage channel filled
    value: replay_summary.coverage_slots
    universe: &matched "{matched} matched states"
    needs: &stages [replay.states, replay.stages]
    undefined: The policy has no coverage slots.
  - id: replay.designated
    label: Designated items
    value: replay_summary.designated
    universe: The candidates, or the states' coverage pool
    needs: &bonus [replay.states, replay.bonus]
  - id: replay.ceiling_states
    label: States moved at a saturating dose
    value: replay_summary.ceiling_states
    universe: *matched
    needs: *bonus
  - id: replay.ceiling
    label: Ceiling of a bonus
    value: replay_summary.ceiling
    unit: share
    numerator: ceiling_states
    denominator: matched
    universe: Matched states
    needs: *bonus
  - id: replay.saturation_dose
    label: Saturation dose
    value: replay_summary.saturation_dose
    unit: number
    universe: *matched
    needs: *bonus
    undefined: &still No dose moves any state.
  - id: replay.tie_bound
    label: Cuts inside a tie, with a designated item left out
    value: replay_summary.tie_cut_share
    unit: share
    numerator: tie_cut_states
    denominator: matched
    universe: Matched states; bounds the ceiling for one pool without deduplication
    needs: *bonus
  - id: replay.same_stratum_share
    label: Entering ids that displace one of their own stratum
    value: replay_summary.same_stratum_share
    unit: share
    universe: Ids that enter at a saturating dose
    needs: *bonus
    undefined: *still
  - id: replay.ceiling_without_probes
    label: States moved without the probes' rows
    value: replay_summary.without_probes
    universe: *matched
    needs: &unprobed [replay.states, replay.bonus, replay.probes]
  - id: replay.probe_overlap
    label: States moved both with and without them
    value: replay_summary.probe_overlap
    universe: *matched
    needs: *unprobed
  - id: replay.tie_break_share
    label: Briefs that rest on the last tie-break
    value: replay_summary.tie_break_share
    unit: share
    universe: *matched
    needs: [replay.states]
    undefined: Tie-breaks are tried only where a bonus is.
  - id: replay.draws_p5
    label: "States moved by other draws: 5th percentile"
    value: replay_summary.draws_p5
    universe: &draws "{draws} other draws"
    needs: *bonus
    undefined: &no_draws No other draw was asked for.
  - id: replay.draws_median
    label: "States moved by other draws: median"
    value: replay_summary.draws_median
    universe: *draws
    needs: *bonus
    undefined: *no_draws
  - id: replay.draws_p95
    label: "States moved by other draws: 95th percentile"
    value: replay_summary.draws_p95
    universe: *draws
    needs: *bonus
    undefined: *no_draws
  - id: replay.draws_below_share
    label: Other draws with a lower ceiling
    value: replay_summary.draws_below_share
    unit: share
    universe: *draws
    needs: *bonus
    undefined: *no_draws
  - id: levers.today_items
    label: Distinct items in closed loop, today
    value: replay_summary.today_items
    universe: *week
    needs: &levers [replay.states, replay.levers]
  - id: levers.best_items
    label: Distinct items in closed loop, widest lever
    value: replay_summary.lever_items
    universe: "The week's requests; the lever is: {lever}"
    needs: *levers

charts:
  - id: dose
    title: Briefs moved by dose, and the ceiling
    table: dose_curve
    alt: Step curve of the share of briefs moved against dose, on a log axis. It levels off at {replay.ceiling}.
    spec:
      height: 200
      transform:
        - {calculate: "datum.above_dose > 0.001 ? datum.above_dose : null", as: positive}
        - joinaggregate: [{op: min, field: positive, as: least}, {op: max, field: above_dose, as: most}]
        - {calculate: "datum.positive || (datum.least || 1) / 3", as: dose}
        - {window: [{op: lead, field: dose, as: next}]}
        - {calculate: "datum.next ? [datum.dose] : [datum.dose, max(datum.most, datum.dose) * 5]", as: doses}
        - {flatten: [doses]}
      layer:
        - mark: {type: line, interpolate: step-after, strokeWidth: 2, color: "#2f74d0"}
          encoding:
            x: {field: doses, type: quantitative, title: Dose, scale: {type: log, nice: false}, axis: {format: "~g", tickCount: 5, grid: false, labelSeparation: 6}}
            y: &moved {field: moved_share, type: quantitative, title: Briefs moved, axis: {format: "~%", tickCount: 4}}
        - transform: &last [{filter: "!datum.next && datum.doses == datum.dose"}]
          mark: {type: rule, strokeDash: [4, 4], color: "#8a94a3"}
          encoding: {y: *moved}
        - transform: *last
          mark: {type: text, align: left, dx: 4, dy: -8, x: 0, text: {expr: "'ceiling ' + format(datum.moved_share, '.2%')"}}
          encoding: {y: *moved}
  - id: draws
    title: The ceiling under other draws
    table: ceiling_distribution
    alt: Histogram of states moved over other draws. The median is {replay.draws_median}, and the configured seed moves {replay.ceiling_states}.
    spec:
      height: 200
      transform: [{calculate: "datum.is_own ? 'as many as the configured seed' : 'other'", as: which}]
      mark: bar
      encoding:
        x: {field: moved, type: ordinal, title: States moved, axis: {labelAngle: 0, labelOverlap: true, labelSeparation: 6}}
        y: {field: draws, type: quantitative, title: Draws, axis: {tickCount: 4, tickMinStep: 1}}
        color: {field: which, legend: {labelLimit: 300}, scale: {domain: [as many as the configured seed, other], range: ["#2f74d0", "#c4cad3"]}}

tables:
  - id: levers
    title: Levers, widest reach first
    needs: *levers
    order_by: rank
    columns: {lever: Lever, distinct_items: Distinct items, items_gained: Gained, top10_share: Top-10 share, mean_salience: Mean salience, salience_given_up: Given up, change: Setting}
  - id: ceiling_by_resolution
    title: The ceiling by resolution of time
    needs: [replay.states, replay.bonus, replay.times]
    order_by: step
    note: A coarser time of last serving makes more ties, and so more room for a bonus.
    folded: true
    columns: {resolution: Resolution, moved: States moved, moved_share: Ceiling, in_common: Also moved today, draws_p5: "Other draws: 5th percentile", draws_median: Median, draws_p95: 95th}
  - id: fidelity_by_day
    title: Fidelity by day
    needs: *run
    note: Counters and deletions cannot be rewound, so days far from a snapshot miss more.
    folded: true
    columns: {day: Day, requests: Requests, reproduced: Reproduced, reproduced_share: Share}
  - id: replay_misses
    title: The latest misses
    needs: *run
    order_by: requested_at desc, request_id
    folded: true
    columns: {request_id: Request, requested_at: Time, agent: Agent, only_logged: Only in the log, only_replayed: Only in the replay}
  - id: dose_response
    title: Dose and response
    needs: *bonus
    folded: true
    columns: {dose: Dose, moved: States moved, moved_share: Share, churn: Ids that enter}
  - id: dose_thresholds
    title: The exact dose that moves each state
    needs: *bonus
    order_by: first_dose, request_id
    folded: true
    columns: {request_id: Request, first_dose: First moves above, last_dose: Last changes above}
  - id: tie_breaks
    title: Other tie-breaks
    needs: *bonus
    folded: true
    columns: {tie_break: Last tie-break, controls_changed: Briefs that change with no bonus, moved: States moved by the bonus, in_common: Also moved today}
  - id: stage_ablation
    title: Removing one stage at a time
    needs: *stages
    folded: true
    columns: {removed: Removed, briefs_changed: Briefs changed, main_items: Distinct main items}
  - {id: dose_curve, title: The exact dose curve, needs: *bonus}
  - {id: ceiling_by_draw, title: The ceiling by draw, needs: *bonus}
  - {id: ceiling_distribution, title: The ceiling's distribution, needs: *bonus}
  - id: replay_moves
    title: What enters each moved state
    needs: *bonus
    order_by: "experiment not like 'dose %', experiment in ('hour', 'day'), experiment, request_id"

findings:
  - id: best_lever
    title: One setting would widen what briefs reach
    priority: 41
    when: [levers.best_items >= 1.2 * levers.today_items, levers.today_items >= 1]
    says:
      - "In a simulation of the week, “{levers[1].lever}” takes briefs from {levers.today_items} different items to {levers.best_items}."
      - The setting is {levers[1].change}.
    why: It is the widest of the levers that replay tried. Wider is not better by itself, since nothing shows that the added items would help.
    next_step: Weigh the gain against the lower scores of what would be served. `memcensus what-if` repeats the simulation, and takes your own values.
    table: levers
