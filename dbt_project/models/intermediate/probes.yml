models:
  - name: int_named_probes
    description: One row per request that its log marks as a probe, or the config lists as one.
  - name: int_brief_log
    description: One row per logged slot of a brief, with its place in the log. Replay reads it.
  - name: int_earlier_briefs
    description: When items were last in a brief before the week, with probes and without.
