id: exposure
title: Size and reach
lead:
  - The system stores {corpus.live} items.
  - It still lists {corpus.deleted} more as deleted.
  - Briefs have had room to show them all {brief.capacity_ratio} over, and have held {brief.coverage} of them.
  - Searches have reached {search.distinct_live} items, which is {search.coverage} of the store.
  - "{exposure.no_record} items have no record of being served."
  - Of those, {floor.no_record} items are scored as important.
  - Leaving out new, machine-written and always-loaded items, {exposure.established_no_record} of {corpus.established} have no record, or {exposure.established_no_record_share}.
caveat: These figures are cumulative, and count what was selected. An item with no record may not have been needed.

figures:
  - id: corpus.live
    label: Live items
    value: exposure_summary.live_items
    notable_change: 0.02
    universe: The snapshot
    needs: [corpus]
    headline: 1
  - id: corpus.deleted
    label: Deleted items that the store still lists
    value: deleted_summary.items
    universe: The snapshot's tombstones
    needs: [corpus]
    undefined: The store marks no item as deleted. Give the corpus a deleted_at column.
    headline: 200
  - id: corpus.new
    label: Items under 7 days old
    value: reach_summary.new_items
    universe: Live items, by creation, else by content date
    needs: [corpus, corpus.ages]
  - id: corpus.established
    label: Established items
    value: reach_summary.established_items
    universe: &established Live items that are not new, machine-written or always loaded
    needs: [corpus]
  - id: exposure.live_union
    label: Items with a record
    value: exposure_summary.live_union
    universe: &observed "Live items; observed: {surfaces}"
    needs: &reached [corpus, corpus.items, exposure.reached]
  - id: exposure.reached_share
    label: Share of items reached
    value: exposure_summary.exposed_share
    notable_change: 0.01
    headline: 2
    unit: share
    numerator: live_union
    denominator: live_items
    universe: *observed
    needs: *reached
  - id: exposure.both
    label: Items on both surfaces
    value: exposure_summary.in_both
    universe: *observed
    needs: [corpus, corpus.items, brief.reach, search.reach]
  - id: exposure.no_record
    label: Items with no record
    value: exposure_summary.no_record
    universe: *observed
    needs: &unreached [corpus, corpus.items, exposure.unreached]
  - id: exposure.no_record_share
    label: Share of items with no record of being served
    value: exposure_summary.no_record_share
    unit: share
    numerator: no_record
    denominator: live_items
    universe: *observed
    needs: *unreached
  - id: exposure.established_no_record
    label: Established items with no record
    value: reach_summary.established_no_record
    universe: *established
    needs: *unreached
  - id: exposure.established_no_record_share
    label: Share of established items with no record
    value: reach_summary.established_no_record_share
    unit: share
    numerator: established_no_record
    denominator: established_items
    universe: *established
    needs: *unreached
    undefined: Every item is new, machine-written or always loaded.
  - id: exposure.comeback_share
    label: Items with no record that were served later
    value: reach_summary.comeback_share
    unit: share
    numerator: comeback_items
    denominator: dormant_items
    universe: Live items that had no record 1 to 4 weeks ago, and are not machine-written or always loaded
    needs: [corpus, corpus.items, exposure.described]
    undefined: It needs two weeks of logs, and dated items that had no record halfway through them.
  - id: exposure.comeback_days
    label: Days that those items have had to come back
    value: reach_summary.comeback_days
    universe: Half of the logs' span, in whole weeks, and 4 weeks at most
    needs: [corpus]
    undefined: It needs two weeks of logs.
  - id: search.uncounted
    label: Returned by a search, with a counter of 0
    value: reach_summary.uncounted_items
    universe: Live items that have a counter
    needs: [corpus, search.events, search.ids]
    undefined: No item has an access counter or a recall count.
  - id: floor.items
    label: Items above the floor
    value: exposure_summary.floor_items
    universe: Live items
    needs: [corpus, corpus.items, floor]
  - id: floor.no_record
    label: Important items with no record
    value: exposure_summary.floor_no_record
    notable_change: 0.1
    universe: "Live items above the floor; observed: {surfaces}"
    needs: [corpus, corpus.items, floor, exposure.unreached]
  - id: floor.established
    label: Established items above the floor
    value: reach_summary.established_floor_items
    universe: *established
    needs: [corpus, corpus.items, floor]
  - id: floor.established_no_record
    label: Important established items with no record
    value: reach_summary.established_floor_no_record
    universe: Established items above the floor
    needs: [corpus, corpus.items, floor, exposure.unreached]
  - id: exposure.size_pearson
    label: "Kind size against exposure: correlation"
    value: exposure_size_effect.pearson
    unit: number
    universe: "{kinds} kinds; a description, since curation may cause both"
    needs: &sizes [corpus, corpus.items, exposure.described]
    undefined: &few_kinds Size is compared with exposure only over 3 to 200 kinds that differ in both.
  - id: exposure.size_logit_slope
    label: "Kind size against exposure: logit slope"
    value: exposure_size_effect.logit_slope
    unit: number
    universe: "{kinds} kinds; per tenfold size"
    needs: *sizes
    undefined: *few_kinds
  - id: exposure.size_logit_error
    label: Standard error of that slope
    value: exposure_size_effect.logit_slope_error
    unit: number
    universe: "{kinds} kinds; jackknife"
    needs: *sizes
    undefined: *few_kinds

  - id: "{surface}.logged_requests"
    label: "{Surface_plural} in the log"
    value: surface_summary.requests
    universe: The log up to as-of, probes included
    needs: ["{surface}.logged"]
  - id: "{surface}.slots"
    label: "{Surface} slots logged"
    value: surface_summary.slots
    universe: The {surface} log since {observed_since}
    needs: ["{surface}.events"]
  - id: "{surface}.capacity_ratio"
    label: "{Surface} slots per item"
    value: surface_summary.capacity_ratio
    unit: ratio
    numerator: slots
    denominator: live_items
    universe: Live items
    needs: &capacity ["{surface}.events", corpus, corpus.items]
  - id: "{surface}.uniform_coverage"
    label: "{Surface} coverage if filled at random"
    value: surface_summary.uniform_coverage
    unit: share
    universe: Live items; a measure of room, not a policy
    needs: *capacity
  - id: "{surface}.distinct"
    label: Ids ever in a {surface}
    value: surface_summary.distinct_items
    universe: Live and deleted ids
    needs: ["{surface}.history"]
  - id: "{surface}.distinct_live"
    label: Live items ever in a {surface}
    value: surface_summary.distinct_live
    universe: Live items
    needs: [corpus, "{surface}.reach"]
  - id: "{surface}.served_then_deleted"
    label: In a {surface}, then deleted
    value: surface_summary.served_then_deleted
    universe: Ids on record that the snapshot lacks
    needs: [corpus, "{surface}.history", "{surface}.ids"]
  - id: "{surface}.coverage"
    label: Share of items ever in a {surface}
    value: surface_summary.coverage
    unit: share
    numerator: distinct_live
    denominator: live_items
    universe: Live items
    needs: [corpus, corpus.items, "{surface}.reach"]
    headline: 2

charts:
  - id: kinds
    title: Where each kind has been seen, largest first
    table: exposure_by_kind
    least_rows: 2
    when_any: &enough [corpus.live >= 25]
    alt:
      - "{exposure.live_union} items have a record, and {exposure.no_record} have none."
      - The table "By kind" has the numbers.
    spec: &by_surface
      height: {step: 22}
      transform:
        - {window: [{op: row_number, as: place}]}
        - {filter: "datum.place <= 25"}
        - {calculate: "truncate(datum.age || datum.kind, 18) + ' (' + format(datum.items, ',') + ')'", as: name}
        - {calculate: "(datum.in_brief || 0) - (datum.in_both || 0)", as: Brief only}
        - {calculate: "datum.in_both || 0", as: Both}
        - {calculate: "(datum.in_search || 0) - (datum.in_both || 0)", as: Search only}
        - {calculate: "datum.no_record", as: No record}
        - {fold: [Brief only, Both, Search only, No record], as: [part, number]}
        - {calculate: "indexof(['Brief only', 'Both', 'Search only', 'No record'], datum.part)", as: layer}
      mark: {type: bar, height: 16}
      encoding:
        y: {field: name, type: nominal, title: null, sort: null, axis: {ticks: false, domain: false, labelPadding: 6}}
        x: {field: number, type: quantitative, stack: normalize, title: null, axis: {format: "%", tickCount: 4}}
        color:
          field: part
          legend: {columnPadding: 6}
          scale:
            domain: [Brief only, Both, Search only, No record]
            range: ["#2f74d0", "#7a56c9", "#1a9e8f", "#c4cad3"]
        order: {field: layer}
  - id: ages
    title: Where items of each age have been seen
    table: exposure_by_age
    least_rows: 2
    when_any: *enough
    alt: New items have had less time to be served. The table "By age" has the numbers.
    spec: *by_surface

tables:
  - id: corpus_partition
    title: The corpus by surface
    needs: *reached
    order_by: part_order
  - id: stored_by_kind
    title: Stored, by kind
    model: exposure_by_kind
    where: exists (from exposure_by_kind where kind <> '(none)')
    order_by: items desc, kind
    needs: [corpus]
    when_any: &no_log [exposure.reached_share is not measurable]
    main: true
    columns: {kind: Kind, items: Items}
  - id: stored_by_age
    title: Stored, by age
    model: exposure_by_age
    where: age <> 'undated'
    order_by: age_order
    needs: [corpus]
    when_any: *no_log
    main: true
    columns: {age: Age, items: Items}
  - id: exposure_by_kind
    title: By kind
    needs: *reached
    order_by: items desc, kind
    folded: true
    columns: {kind: Kind, items: Items, in_brief: Brief, in_search: Search, exposed: Either, no_record: No record, exposed_share: Exposed}
  - id: exposure_by_age
    title: By age
    needs: *reached
    order_by: age_order
    note: Age runs from the content date, else from creation. New items have had less time to be served.
    folded: true
    columns: {age: Age, items: Items, in_brief: Brief, in_search: Search, exposed: Either, no_record: No record, exposed_share: Exposed}
  - id: exposure_by_prefix
    title: By path prefix
    needs: *reached
    order_by: items desc, path_prefix
    folded: true
    columns: {path_prefix: Prefix, items: Items, in_brief: Brief, in_search: Search, exposed: Either, no_record: No record, exposed_share: Exposed}
  - id: exposure_by_agent
    title: By agent
    order_by: surface, slots desc, agent
    folded: true
    columns: {agent: Agent, surface: Surface, slots: Slots, distinct_items: Ids, distinct_live: Live items, coverage: Of the corpus}
  - id: important_no_record
    title: Important items with no record
    model: important_unreached
    needs: [corpus, corpus.items, floor, exposure.unreached]
    order_by: importance desc nulls last, pain desc nulls last, item_id
    folded: true
    columns: {item_id: Item, title: Title, path: Path, kind: Kind, owner: Owner, days_stored: Days stored, importance: Importance, pain: Pain, reason: Reason}

findings:
  - id: no_corpus
    title: The audit cannot see what is stored
    priority: 32
    when: corpus.live is not measurable
    says: No source lists the stored items, so the share of them that reaches an agent is unknown.
    why: A log shows only what was served. What was never served shows only against the whole store.
    next_step: Add the store as a source, or a list of its items as `items:corpus.csv`.
  - id: empty_corpus
    title: The store is empty
    priority: 12
    when: corpus.live <= 0
    says: The snapshot holds no live item, so there is no reach to measure.
    why: An empty store is either new, or not the one that agents write to.
    next_step: Check that the source is the store that production uses. If it is new, audit it again in a week.
  - id: reach_unknown
    title: Nothing shows which items reach an agent
    priority: 32
    when: [corpus.live >= 1, exposure.no_record_share is not measurable]
    unless: [served_ids_match, sessions_unseen]
    says:
      - The store holds {corpus.live} items, and no source records which of them are served.
      - "{search.slots:reason}"
    why: Without that record, an item that is read every day looks the same as one that never is.
    next_step: >-
      In a Python application, wrap the store with the recorder, as `memcensus init .` shows, and add
      its folder to `sources`. Otherwise turn on the system's own log, or write one with the time,
      a request id and the id of each item served, and add it as `serves:FILE`.
  - id: important_unreached
    title: Items marked important have no record of being served
    priority: 46
    when: [floor.established_no_record >= 1 on record, floor.established_no_record >= 0.1 * floor.established on record]
    says:
      - Of {floor.established} items that the system scores as important, {floor.established_no_record} have no record of being served.
      - New, machine-written and always-loaded ones are not counted.
    why: >-
      The system's own scores say that these matter, though the audit cannot say that any was needed.
    next_step: >-
      Go through the list, which says what keeps each one out. For one that should have been served,
      `memcensus explain ITEM` says how near it comes.
    list:
      model: item_status
      where: is_unreached and is_above_floor
      order_by: importance desc nulls last, pain desc nulls last, item_id
      columns: {item_id: Item, title: Title, path: Path, kind: Kind, owner: Owner, importance: Importance, pain: Pain, explanation: Reason}
  - id: low_reach
    title: Many items have no record of being served
    priority: 52
    when: [exposure.established_no_record_share >= 0.5 on record, exposure.established_no_record >= 5 on record]
    says:
      - "{exposure.established_no_record} of {corpus.established} items have no record of being served."
      - New, machine-written and always-loaded ones are not counted.
      - The log holds {brief.logged_requests} briefs.
      - The log holds {search.logged_requests} searches.
      - Of the items that had no record {exposure.comeback_days} days ago, {exposure.comeback_share} have been served since.
    why: >-
      These items are stored and maintained, with no sign that an agent has seen them. That is reach,
      not usefulness, and no reason to delete them: they may not have been needed yet.
    next_step: >-
      Pick one from the list that agents should be seeing, and open it to see what is known of it.
    table: exposure_by_kind
    list:
      model: item_status
      where: is_unreached
      order_by: item_id
      columns: {item_id: Item, path: Path, kind: Kind, owner: Owner, explanation: Reason}
  - id: searches_unseen
    title: Searches are not on record
    priority: 70
    when: [brief.coverage is measurable, search.coverage is not measurable, exposure.no_record >= 1 on record]
    says: Reach counts briefs alone, so an item that only searches return reads as having no record.
    why: If agents also look memories up, more of it is reached than the report can show.
    next_step: If agents can look memories up, log the ids that each search returns, and add that file as `serves:FILE`.
  - id: searches_counted_only
    title: Searches are known only from a counter
    priority: 72
    when: [search.coverage is measurable, search.slots is not measurable]
    says: Going by the access counter on each item, searches have reached {search.coverage} of the store. No log says what they returned.
    why: A counter need not match what agents got, and is deleted with its item. With a log, reach and concentration can be counted.
    next_step: Log the time, a request id and the item's id for each search result, and add that file as `serves:FILE`.
