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
  briefs, taking {{ rows | sum(attribute='slot_share') | share }} of all slots.
why: Every agent is told the same thing every time, in slots that nothing else can win.
advice: >-
  If these items are meant to stay, list them as exceptions. If their rank falls without access,
  old searches are holding them up, so let the access term decay. Otherwise rotate the main slots.
sample: [item_id, path, organic_request_share, days_since_last_access, salience_rank, rank_without_access_best]
sample_order: slot_share desc, salience_rank, item_id
