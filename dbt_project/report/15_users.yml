id: users
title: Users
when_any: [owners.count is measurable, owners.week.users is measurable]
lead:
  - The store holds the memories of {owners.count} owners.
  - In the week, {owners.week.users} users made requests.
  - "Results that were another user's memory: {owners.week.cross_slots}."
  - "Owners with no memory on record as served: {owners.never_served}."
caveat: A user who makes no request is not a fault. One who asks and gets nothing may be.

figures:
  - id: owners.count
    label: Owners
    value: owner_summary.owners
    universe: &owners Owners of a live item, without shared ones
    needs: [corpus, owners]
  - id: owners.never_served
    label: Owners with nothing on record as served
    value: owner_summary.never_served
    universe: *owners
    needs: [corpus, owners, exposure.unreached]
  - id: owners.week.users
    label: Users this week
    value: owner_summary.users
    notable_change: 0.2
    universe: &users Users with a request in the week, without probes
    needs: [owners.users, brief.requests, search.requests]
  - id: owners.week.only_empty
    label: Users who got nothing this week
    value: owner_summary.only_empty
    universe: *users
    needs: [owners.users, owners.empty, brief.result_shares, search.result_shares]
    undefined: The user ids in the log are not the ids of the items' owners.
  - id: owners.week.cross_slots
    label: Slots with another user's memory
    value: owner_summary.cross_slots
    universe: &week The week's requests, without probes
    needs: &cross [owners.cross, brief.results, search.results, owners.cross_logged_once]
  - id: owners.week.cross_requests
    label: Requests with another user's memory
    value: owner_summary.cross_requests
    universe: *week
    needs: *cross
  - id: owners.week.unjudged_slots
    label: Slots that could not be checked for a leak
    value: owner_summary.unjudged_slots
    universe: *week
    needs: [owners.users, brief.results, search.results]

tables:
  - id: stored_by_owner
    title: Stored, by owner
    model: exposure_by_owner
    where: items > 0
    order_by: items desc, owner
    needs: [corpus, owners]
    when_any: [exposure.reached_share is not measurable]
    main: true
    columns: {owner: Owner, items: Items}
  - id: exposure_by_owner
    title: Every owner and user
    order_by: requests desc nulls last, items desc, owner
    needs: &table [owners.either, owners.exposed, brief.requests, search.requests]
    note: >-
      A shared owner, or a user who owns nothing, has a row here and is not counted as an owner.
      Requests and tokens are the week's. Tokens are the source's own count, or else size in bytes / 4.
      Empty requests are those that the log shows.
    columns: {owner: Owner, items: Items, exposed: On record as served, requests: Requests, empty_requests: Empty, tokens: Tokens served, is_shared: Shared}
  - id: unserved_owners
    model: exposure_by_owner
    title: Those of them who got nothing
    where: not is_shared and (items > 0 and exposed = 0 or requests > 0 and empty_requests = requests)
    order_by: requests desc nulls last, items desc, owner
    needs: *table
    note: Owners with no item on record as served, and users whose every request of the week was empty.
    columns: {owner: Owner, items: Items, exposed: On record as served, requests: Requests, empty_requests: Empty}
