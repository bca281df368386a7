kind: health
severity: warn
title: Users who have memories get them
problem: Some users have memories, and get little or nothing back
priority: 12
answers: recall
rule: >-
  No user's requests return something less than the threshold times as often as the other users' do,
  unless chance could explain it. A user is judged with 5 requests in the week, and with 3 items from
  before it and a quarter of the median user's.
threshold: 0.25
needs: [owners.matched, owners.empty]
applies_with: [owners.either]
when_empty: No user with memories made enough requests to compare with others who got results.
subject: owner
seen: >-
  {% set others = rows | unique(true, 'owner') | list | length - 1 -%}
  User {{ rows[0].owner | truncate(60, true) }} has {{ rows[0].items_owned | things('memory', 'memories') }}, and
  {{ rows[0].empty_requests | count }} of their {{ rows[0].requests | count }} requests returned nothing.
  Other users got results {{ rows[0].others_share | share }} of the time.
  {%- if others %} It is much the same for {{ others | things('more user') }}.{% endif %}
why: For these users the agent remembers nothing, and the totals hide it.
advice: >-
  Run a search as one of these users. Compare the user id, namespace and filters of that search with those
  that their memories were written under, and check that those memories are indexed.
sample: [owner, surface, items_owned, requests, empty_requests, others_share]
sample_order: relative_share, requests desc, owner, surface
expectations:
  check_owners_served:
    - type: expect_column_values_to_be_between
      kwargs: {column: relative_share, min_value: {$PARAMETER: owners_served}}
