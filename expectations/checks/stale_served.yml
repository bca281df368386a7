kind: health
severity: warn
title: Superseded and expired items are not served
problem: >-
  {% set replaced = rows | selectattr('is_superseded') | list | length %}{{ 'Expired' if not replaced
  else 'Superseded' if replaced == rows | length else 'Superseded and expired' }} memories are still served
priority: 14
rule: >-
  No item takes more slots than the threshold over 5 minutes after it was replaced or expired.
  Probes are left out.
threshold: 0
needs: [corpus, waste.stale, waste.served]
applies_with: [waste.stale]
lists_faults: true
subject: item_id
seen: >-
  {% set replaced = rows | selectattr('is_superseded') | list | length %}{% if replaced %}{{ replaced | things('superseded item') }}{% endif %}{% if 0 < replaced < rows | length %}
  and {% endif %}{% if replaced < rows | length %}{{ (rows | length - replaced) | things('expired item') }}{% endif %}
  {{ 'was' if rows | length == 1 else 'were' }} served {{ rows | sum(attribute='slots') | things('time') }} this week, when already out of date.
why: Agents are told things that the store knows are no longer true, perhaps beside the correction.
advice: >-
  Filter superseded and expired items out of all that is served. Delete only those that the
  clean-up list marks `retire`.
sample: [item_id, path, replaced_at, expires_at, latest_id, slots]
sample_order: slots desc, item_id
expectations:
  check_stale_served:
    - type: expect_column_values_to_be_between
      kwargs: {column: overdue_slots, max_value: {$PARAMETER: stale_served}}
