kind: health
severity: warn
title: The top of the brief changes
problem: The same items are in nearly every brief
priority: 55
rule: Every item is in less than the threshold's share of the week's organic briefs.
threshold: 0.95
needs: [brief.week]
when_empty: The week has under 20 briefs other than probes, or its briefs are a whole index.
subject: item_id
seen: >-
  {{ rows | length | things('item') }} appeared in {{ threshold | share }} or more of the week's
  briefs, taking {{ rows | sum(attribute='slot_share') | share }} of the room in them.
why: Every agent is told the same thing every time, in slots that nothing else can win.
advice: >-
  Read these items. If they are meant to stay, list them as exceptions. Otherwise find what keeps
  choosing them, and let other items take turns.
cases:
  - when: select 1 from failing having max(rank_without_access_best) <= max(salience_rank)
    advice: >-
      They outscore the rest even without their accesses, so letting old accesses fade will not move
      them.
  - when: select 1 from failing having max(rank_without_access_best) > max(salience_rank)
    advice: Their many accesses lift them above the rest.
  - when: >-
      select 1 from failing join item_exposure using (item_id), audit.policy where has_salience having
      bool_and(pain >= (as_json ->> '$.main.pin_pain')::double)
    advice: >-
      They are also pinned (`main.pin_pain`), so items that take turns never displace them.
  - when: from levers where top10_share <= (select top10_share - 0.05 from levers where rank = 0)
    advice: Replay found a setting that lowers the top ten's share by 5 points or more.
  - when: >-
      from levers where not exists (from levers where top10_share <= (select top10_share - 0.05 from
      levers where rank = 0))
    advice: >-
      No setting that replay tried lowers the top ten's share by 5 points, so try a stronger
      rotation with `memcensus what-if --rotation-penalty 0.3`.
  - when: from failing where salience_rank is not null
    advice: >-
      Lower the importance of any that is out of date, and list those that are meant to stay as
      exceptions.
sample: [item_id, path, organic_request_share, days_since_last_access, salience_rank, rank_without_access_best]
sample_order: slot_share desc, salience_rank, item_id
expectations:
  check_frozen_top:
    - type: expect_column_values_to_be_between
      kwargs: {column: organic_request_share, max_value: {$PARAMETER: frozen_top}, strict_max: true}
