id: trial
title: Your trial
when_any: [trial.units is measurable]
lead:
  - Over {trial.units} units, treatment less control is {trial.effect}, with a 95% interval from {trial.low} to {trial.high} for a single look.
  - The outcome is {trial_summary[0].outcome}, and {trial_summary[0].better} is better.
  - "Verdict on the treatment: {trial_summary[0].verdict}."
  - "{trial.effect:reason}"
caveat: >-
  The interval is for a single look, and covers all outcomes so far. Fix the trial's end in advance,
  and read it then: stopping in the first week that looks good gives far more than 5% false verdicts.
  It shows a cause only if you assigned the arms at random.

figures:
  - id: trial.units
    label: Units in the trial
    value: trial_summary.units
    universe: &units Tasks, or other randomised units, with an outcome and an arm
    needs: [trial.logged]
  - id: trial.effect
    label: Treatment less control
    value: trial_summary.effect
    headline: 201
    unit: number
    universe: *units
    needs: [trial]
    undefined: An arm's denominators add up to 0.
  - id: trial.low
    label: Lower end of its 95% interval, for a single look
    value: trial_summary.low
    headline: 202
    unit: number
    universe: *units
    needs: [trial]
    undefined: &no_spread An arm has too few units, or all of its units have the same outcome.
  - id: trial.high
    label: Upper end of its 95% interval, for a single look
    value: trial_summary.high
    headline: 203
    unit: number
    universe: *units
    needs: [trial]
    undefined: *no_spread

tables:
  - id: trial_arms
    title: The arms
    needs: [trial.logged]
    order_by: role desc nulls last, arm
    columns: {arm: Arm, units: Units, total: Sum of values, denominator: Sum of denominators, mean: Outcome}
  - id: trial_summary
    title: The trial's result
    needs: [trial]
