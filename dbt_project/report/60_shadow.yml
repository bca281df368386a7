id: shadow
title: Shadow experiment
lead:
  - The treatment changed the set of items in {shadow.moved} of {shadow.states} briefs, and brought in {shadow.churn} ids.
caveat: A change of order alone does not count.

figures:
  - id: shadow.states
    label: Shadowed briefs
    value: shadow_summary.states
    universe: &states The week's shadow log, without probes
    needs: [shadow]
  - id: shadow.moved
    label: Briefs that the experiment would have changed
    value: shadow_summary.moved
    universe: *states
    needs: [shadow]
    headline: 10
  - id: shadow.churn
    label: Ids that the treatment brought in
    value: shadow_summary.churn
    universe: *states
    needs: [shadow]
