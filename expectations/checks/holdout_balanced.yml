kind: health
severity: fail
title: The experiment was randomised as designed
problem: The experiment is broken, so its verdicts are withheld
priority: 8
rule: >-
  No unit is in both arms. The share withheld is the logged rate, a task's items are withheld
  independently, and outcomes are missing equally in both arms, by chi-square tests at 0.001 over
  all weeks together. A trial's arms fit `experiment.treatment_share`, by one such test at 0.001.
when_empty: No holdout or trial is logged.
applies_if_empty: false
seen: >-
  {% for row in rows[:3] %}{{ row.problem | truncate(300, true) }} {% endfor %}Every verdict is withheld.
why: Unless chance alone decides the arms, they differ in more than memory, and any verdict may be wrong.
advice: >-
  Make the assignment and its log match the design. Then set `experiment.since` in the config to the
  day after the fix, since the analysis otherwise covers all weeks.
cases:
  - when: from failing where test in ('both_arms', 'trial_both_arms')
    advice: Draw once for a whole task, and log the unit that you draw for as `session_id`.
  - when: from failing where test = 'share'
    advice: >-
      Log the `holdout_rate` that was applied, on every request under the holdout, even one that
      withheld nothing, and list its `exempt_ids`. Do not fill a withheld item's place with one that had no draw.
  - when: from failing where test = 'together'
    advice: Draw for each item by itself, or once for all memory, and do not mix the two in one log.
  - when: from failing where test = 'missing'
    advice: Record an outcome for every task, even one that crashes or is abandoned.
  - when: from failing where test = 'trial_share'
    advice: >-
      If the arms are meant to differ in size, set `experiment.treatment_share` in the config.
      Otherwise find where one arm loses units.
  - when: from failing
    advice: After a fix, set `experiment.since` in the config to the next day, to leave out the broken weeks.
sample: [test, item_id, problem]
sample_order: is_whole desc, chi_square desc nulls first, test, item_id
expectations:
  check_holdout_balanced:
    - type: expect_column_values_to_be_between
      kwargs: {column: faults, max_value: 0}
