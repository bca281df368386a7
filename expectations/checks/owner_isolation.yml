kind: health
severity: fail
title: Users are served only their own memories
problem: >-
  {% if rows[0].witness == 'log' %}{{ rows[0].leaked_items | things('memory was', 'memories were') }}
  served to other users{% else %}The search returns other users' memories{% endif %}
priority: 1
answers: exposure
rule: >-
  No user has more slots than the threshold with another owner's item, in the week or since. The
  items of an owner in `owners.shared` are anyone's. It passes only if every slot shows who asked,
  apart from the search's filter, and who owned the item. A leak in the canary's latest run fails it too.
threshold: 0
urgent: true
passes_with: [owners.isolation]
applies_with: [owners.either]
blind_spot:
  without: owners.isolation_seen
  id: isolation_unknown
  headline: leaks not ruled out
  title: The audit cannot tell whether users get each other's memories
  says: This system has several users. No leak was seen, but one could have gone unseen.
  why: A search that loses its user filter raises no error. It shows only where the audit knows who asked, and who owned each result.
lists_faults: true
subject: user_id
applies_own_exceptions: true
alerts_per: [witness, user_id, owner_id]
public: [witness]
seen: >-
  {% for witness, rows in rows | groupby('witness') | reverse -%}
  {% set users = rows | unique(true, 'user_id') | list -%}
  {% set first, last = rows | map(attribute='first_day') | min, rows | map(attribute='last_day') | max -%}
  {% set requests, asking = users | sum(attribute='user_requests'), users | length | things('user') -%}
  {{ ' ' if not loop.first }}{% if witness == 'log' %}{{ requests | things('request') }} by {{ asking }}{% else
  %}{{ requests | count }} of the canary's queries, sent as {{ asking }} and seen by none,{% endif %}
  returned someone else's memories, in {{ users | sum(attribute='user_slots') | things('result') }},
  {{ 'on' if first == last else 'from ' ~ first ~ ' to' }} {{ last }}. That is
  {{ rows[0].leaked_items | things('memory', 'different memories') }} of
  {{ rows[0].leaked_owners | things('owner') }}.{% for row in rows[:3] if witness == 'log'
  %} {{ 'User ' if loop.first }}{{ row.user_id | truncate(60, true) }} got
  {{ row.slots | count }} from {{ row.owner_id | truncate(60, true) }}{{ '.' if loop.last else ';' }}{% endfor %}{% endfor %}
why: One person's private memories reached a request made for another.
advice: &advice >-
  Look up the first request, see what was deployed that day, and make every search filter by user.
  The list says who got each item, and when. Add an owner to `owners.shared` only if
  their items were written for everyone.
cases:
  - when: from failing where witness = 'log'
    advice: *advice
  - when: from failing where witness = 'canary'
    advice: >-
      The search that the canary calls does not filter by user. Mend it, and run `memcensus canary`
      again. Add an owner to `owners.shared` only if their items were written for everyone.
  - when: from slot_verdicts where own_slots + filter_only_slots = 0 and cross_slots > 0
    advice: >-
      No user got an item of their own. If the log and the store spell one person's id differently,
      say how in `owners.pattern` or `owners.aliases`.
  - when: >-
      from audit.exceptions where check_id = 'owner_isolation' and owner is null and last_day is null
      and subject in (select user_id from failing)
    advice: >-
      An exception for one of these users has no `owner` and no `until`, and so covers nothing. Add
      the last day of a mended incident as `until`, or the owner whose items the user may have.
sample: [user_id, owner_id, slots, requests, first_day, last_day, first_request_id, example_item_id, witness]
list:
  model: leaked_slots
  order_by: witness desc, requested_at, request_id, item_id
  columns: {item_id: Item, owner_id: Owner, user_id: Served to, requested_at: When, request_id: Request, witness: Seen by}
sample_order: witness desc, slots desc, user_id, owner_id
expectations:
  check_owner_isolation:
    - type: expect_column_values_to_be_between
      kwargs: {column: user_slots, max_value: {$PARAMETER: owner_isolation}}
