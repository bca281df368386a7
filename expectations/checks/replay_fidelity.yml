kind: health
severity: warn
title: Replay reproduces a stretch of the log, on which changes can be tried
problem: The configured policy does not reproduce the log
priority: 48
applies_with: [salience, replay.run]
rule: >-
  Replay reproduces at least the threshold's share of the week's last organic briefs, or of an
  earlier stretch. Below that, no experiment is run.
threshold: 0.75
needs: [replay.run]
when_empty: Every replayed request is a probe.
seen: >-
  Replay reproduces {{ rows[0].matched | count }} of the last {{ rows[0].states | things('request') }}.
  {{- ' ' ~ rows[0].hint if rows[0].hint }}
why: The system does not choose as the policy says, so salience and pool figures may not describe it either.
advice: >-
  Compare the misses in the Replay section with the policy in the config. If the corpus changes fast,
  extract daily. For another kind of ranker, give its own lists as replay.rankings.
sample: [states, matched, fidelity, requests, reproduced]
expectations:
  replay_summary:
    - type: expect_column_values_to_be_between
      kwargs: {column: fidelity, min_value: {$PARAMETER: replay_fidelity}}
