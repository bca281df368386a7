id: concentration
title: Concentration
lead:
  - The week's {brief.week.requests} briefs held {brief.week.distinct} different ids, {brief.week.distinct_live} of them of stored items.
  - The top ten took {brief.week.top10_share} of the room, and {brief.week.in_every_request} ids were in every brief.
  - In the week, {search.week.requests} searches returned {search.week.distinct} different ids.
  - The ten returned most often took {search.week.top10_share} of the results.
caveat: A short list of results should concentrate. These figures say how much it does, not whether that is right.

figures:
  - id: "{surface}.week.requests"
    label: "{Surface_plural} this week"
    value: week_summary.requests
    notable_change: 0.2
    universe: &all The week's {surface_plural}, probes included
    needs: ["{surface}.week", "{surface}.request_ids", "{surface}.requests", "{surface}.logged_once"]
    headline: 21
  - id: "{surface}.week.slots"
    label: Items served in {surface_plural} this week, with repeats
    value: week_summary.slots
    universe: *all
    needs: ["{surface}.week", "{surface}.results", "{surface}.logged_once"]
    headline: 22
  - id: "{surface}.week.distinct"
    label: Different items in {surface_plural} this week
    value: week_summary.distinct_items
    notable_change: 0.2
    universe: *all
    needs: ["{surface}.week", "{surface}.results"]
    headline: 20
  - id: "{surface}.week.distinct_live"
    label: Live items in a {surface} this week
    value: week_summary.distinct_live
    universe: Live items
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.results"]
  - id: "{surface}.week.in_every_request"
    label: Items in every {surface}
    value: week_summary.in_every_request
    universe: *all
    needs: ["{surface}.week", "{surface}.request_ids", "{surface}.common_items", "{surface}.result_shares"]
    headline: 23
  - id: "{surface}.week.top10_share"
    label: Top 10 items' share of what {surface_plural} served
    value: week_summary.top10_share
    notable_change: 0.05
    unit: share
    universe: &slots The week's {surface} slots
    needs: &shares ["{surface}.week", "{surface}.result_shares", "{surface}.shares_logged_once"]
    undefined: &empty Every request of the week came back empty.
    headline: 4
  - id: "{surface}.week.top20_share"
    label: Top 20 items' share of what {surface_plural} served
    value: week_summary.top20_share
    unit: share
    universe: *slots
    needs: *shares
    undefined: *empty
  - id: "{surface}.week.gini_served"
    label: "{Surface} Gini, over served ids"
    value: week_summary.gini_served
    unit: number
    universe: &served Ids in a {surface} this week
    needs: *shares
    undefined: *empty
  - id: "{surface}.week.gini_corpus"
    label: "{Surface} Gini, over the corpus"
    value: week_summary.gini_corpus
    unit: number
    universe: Live items, those with no slot included
    needs: ["{surface}.week", corpus, "{surface}.ids", "{surface}.result_shares", "{surface}.shares_logged_once"]
    undefined: No live item was served in the week.
  - id: "{surface}.week.last_week_overlap"
    label: "{Surface} ids also served last week"
    value: week_summary.last_week_overlap
    unit: share
    universe: *served
    needs: ["{surface}.week", "{surface}.last_week", "{surface}.result_shares"]
  - id: "{surface}.week.fixed_minute_share"
    label: "{Surface_plural} on fixed minutes"
    value: week_summary.fixed_minute_share
    unit: share
    universe: *all
    needs: ["{surface}.week", "{surface}.request_ids", "{surface}.result_shares", "{surface}.shares_logged_once"]
    undefined: Under 60 requests cannot show a schedule.
  - id: "{surface}.week.probe_requests"
    label: "{Surface} probes"
    value: week_summary.probe_requests
    universe: *all
    needs: ["{surface}.week", "{surface}.probes", "{surface}.request_ids", "{surface}.requests"]
  - id: "{surface}.week.organic_requests"
    label: Organic {surface_plural}
    value: week_summary.organic_requests
    universe: &organic The week's {surface_plural} without probes
    needs: ["{surface}.week", "{surface}.probes", "{surface}.request_ids", "{surface}.requests", "{surface}.logged_once"]
  - id: "{surface}.week.organic_slots"
    label: Organic {surface} slots
    value: week_summary.organic_slots
    universe: *organic
    needs: ["{surface}.week", "{surface}.probes", "{surface}.results", "{surface}.logged_once"]
  - id: "{surface}.week.organic_distinct"
    label: Ids in an organic {surface}
    value: week_summary.organic_distinct
    universe: *organic
    needs: ["{surface}.week", "{surface}.probes", "{surface}.results"]

  - id: search.week.truncated
    label: Searches with truncated results
    value: search_record_summary.truncated
    universe: &traced The week's searches in traces or a recall journal
    undefined: &untraced The week has no search in traces or in a recall journal.
  - id: search.week.unrecorded
    label: Searches with no documents recorded
    value: search_record_summary.unrecorded
    universe: *traced
    undefined: *untraced

charts:
  - id: lorenz
    title: How evenly the week's slots are shared
    table: lorenz_curve
    when_any: [brief.week.distinct >= 10, search.week.distinct >= 10]
    alt:
      - The further a curve sags below the diagonal, the fewer items take the slots.
      - The top twenty items took {brief.week.top20_share} of brief slots.
      - The top twenty took {search.week.top20_share} of search results.
    spec:
      height: 230
      layer:
        - mark: {type: rule, strokeDash: [4, 4], color: "#8a94a3"}
          encoding: {x: {datum: 0}, y: {datum: 0}, x2: {datum: 1}, y2: {datum: 1}}
          transform: [{sample: 1}]
        - mark: {type: line, strokeWidth: 2}
          transform:
            - {calculate: "datum.universe == 'corpus' ? 'whole corpus' : 'served ids'", as: over}
          encoding:
            x: {field: item_share, type: quantitative, title: "Share of items, least served first", axis: {format: "%", tickCount: 4}}
            y: {field: slot_share, type: quantitative, title: Share of slots, axis: {format: "%", tickCount: 4}}
            color: {field: surface, scale: {range: ["#2f74d0", "#1a9e8f"]}}
            strokeDash: {field: over, scale: {domain: [served ids, whole corpus], range: [[1, 0], [2, 2]]}, legend: {symbolStrokeColor: "#8a94a3"}}
            order: {field: item_share}
  - id: minutes
    title: Requests by minute of the hour
    table: requests_by_minute
    when_any: [brief.week.requests >= 60, search.week.requests >= 60]
    alt:
      - Tall, lone bars are scheduled jobs.
      - "{brief.week.fixed_minute_share} of briefs fall on fixed minutes."
      - "{search.week.fixed_minute_share} of searches fall on fixed minutes."
    spec:
      height: 230
      mark: {type: bar, width: 4}
      encoding:
        x: {field: minute_of_hour, type: quantitative, title: Minute, scale: {domain: [-1, 60], nice: false}}
        y: {field: requests, type: quantitative, title: Requests, axis: {tickCount: 4, tickMinStep: 1}}
        color: {field: surface, scale: {range: ["#2f74d0", "#1a9e8f"]}}

tables:
  - id: incomplete_searches
    title: Searches with results missing from the record
    order_by: searched_at, request_id
    columns: {request_id: Request, searched_at: Time, problem: Problem, returned: Returned, ids_logged: Ids recovered}
  - id: suspected_probes
    title: Requests that look like probes
    order_by: requested_at, request_id
    note: They count as organic until a probe rule in the config matches them.
    columns: {request_id: Request, requested_at: Time, agent: Agent, sign: Sign}
  - id: week_items
    title: The most served items
    order_by: rank, surface
    folded: true
    columns: {surface: Surface, rank: Rank, item_id: Item, path: Path, title: Title, slots: Slots, slot_share: Of slots, request_share: Of requests, is_live: Live}
  - id: week_days
    title: By day
    order_by: surface, day
    note: A partial day does not compare with a closed one.
    folded: true
    columns: {surface: Surface, day: Day, requests: Requests, slots: Slots, distinct_items: Ids, first_time_items: First time in the log, is_partial: Partial}
  - id: lorenz_curve
    title: Lorenz curve
  - id: requests_by_minute
    title: Requests by minute of the hour

findings:
  - id: concentrated_briefs
    title: Ten items take much of the room in briefs
    priority: 56
    when: [brief.week.top10_share >= 0.4, brief.week.requests >= 20, corpus.live >= 100]
    unless: [frozen_top]
    says:
      - The top ten items took {brief.week.top10_share} of the room in the week's briefs.
      - In all, {brief.week.requests} briefs held {brief.week.distinct} different items.
    why: A slot that repeats an item shows no other. That is right for a standing rule, and waste for old news.
    next_step: Read the most served items. For one that should not be there, run `memcensus explain ITEM`.
    list:
      model: week_items
      where: surface = 'brief' and rank <= 10
      order_by: rank, item_id
      columns: &most_served {item_id: Item, title: Title, path: Path, slots: Times served, slot_share: Share}
  - id: concentrated_searches
    title: Searches keep returning the same ten items
    priority: 60
    when: [search.week.top10_share >= 0.5, search.week.requests >= 50, corpus.live >= 100]
    says: The top ten items took {search.week.top10_share} of the results of {search.week.requests} searches.
    why: Either agents keep asking for the same things, or a few items seem to fit every question. The audit holds no query text, and cannot tell which.
    next_step: Read the most served items, and split or reword any that is too general.
    list:
      model: week_items
      where: surface = 'search' and rank <= 10
      order_by: rank, item_id
      columns: *most_served
