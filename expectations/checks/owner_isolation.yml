kind: health
severity: fail
title: Users are served only their own memories
problem: Users were served other users' memories
priority: 1
rule: >-
  No user has more slots than the threshold with an item that another user owned. An item with no
  owner, or with one in `owners.shared`, is anyone's.
threshold: 0
needs: [owners.cross]
applies_with: [owners.either]
lists_faults: true
subject: user_id
seen: >-
  {% set users = rows | unique(true, 'user_id') | list -%}
  {{ users | sum(attribute='user_requests') | things('request') }} by {{ users | length | things('user') }}
  returned someone else's memories, in {{ users | sum(attribute='user_slots') | things('result') }}. The first
  this week was on {{ rows | map(attribute='first_day') | min }}.
  {% for row in rows[:3] %}{{ 'User ' if loop.first }}{{ row.user_id | truncate(60, true) }} got
  {{ row.slots | count }} from {{ row.owner_id | truncate(60, true) }}{{ '.' if loop.last else '; ' }}{% endfor %}
why: One person's private memories reached a request made for another.
advice: >-
  Look up the first request, see what was deployed that day, and make every search filter by user.
  `memcensus export user_slots` lists who got whose items. If an owner's items are meant for
  everyone, add it to `owners.shared` in the config.
sample: [user_id, owner_id, slots, requests, first_day, first_request_id, example_item_id]
sample_order: slots desc, user_id, owner_id
