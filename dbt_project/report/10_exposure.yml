id: exposure
title: Exposure
lead:
  - The system stores {corpus.live} items.
  - It still lists {corpus.deleted} more as deleted.
  - Briefs have logged {brief.slots} slots, enough to show the corpus {brief.capacity_ratio} over, and have held {brief.coverage} of it.
  - Searches have reached {search.distinct_live} items, which is {search.coverage} of the corpus.
  - "{exposure.no_record} items have no record on any observed surface."
  - Of those, {floor.no_record} items are above the importance or pain floor.
caveat: These figures are cumulative, and count what was selected. An item with no record may not have been needed.

figures:
  - id: corpus.live
    label: Live items
    value: exposure_summary.live_items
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
  - id: exposure.live_union
    label: Items with a record
    value: exposure_summary.live_union
    universe: &observed "Live items; observed: {surfaces}"
    needs: &reached [corpus, corpus.items, exposure.reached]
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
    label: Corpus with no record
    value: exposure_summary.no_record_share
    unit: share
    numerator: no_record
    denominator: live_items
    universe: *observed
    needs: *unreached
    headline: 3
  - id: floor.items
    label: Items above the floor
    value: exposure_summary.floor_items
    universe: Live items
    needs: [corpus, corpus.items, floor]
  - id: floor.no_record
    label: Above the floor, with no record
    value: exposure_summary.floor_no_record
    universe: "Live items above the floor; observed: {surfaces}"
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
    label: Corpus ever in a {surface}
    value: surface_summary.coverage
    unit: share
    numerator: distinct_live
    denominator: live_items
    universe: Live items
    needs: [corpus, corpus.items, "{surface}.reach"]
    headline: 2

charts:
  - id: partition
    title: Where the corpus has been seen
    table: corpus_partition
    alt: Bar chart of live items by surface. {exposure.live_union} have a record, and {exposure.no_record} have none.
    spec:
      height: {step: 34}
      padding: {left: 5, top: 5, bottom: 5, right: 60}  # room for a long bar's label
      transform:
        - {calculate: "format(datum.items, ',') + ' (' + format(datum.share, '.2%') + ')'", as: label}
      encoding:
        y: {field: part, type: nominal, title: null, sort: null}
        x: {field: share, type: quantitative, title: null, axis: {format: "%", tickCount: 4}, scale: {domain: [0, 1]}}
      layer:
        - mark: {type: bar, height: 22}
          encoding:
            color:
              field: part
              legend: null
              scale: &parts
                domain: [Brief only, Both, Search only, No record]
                range: ["#2f74d0", "#7a56c9", "#1a9e8f", "#c4cad3"]
        - mark: {type: text, align: left, dx: 5}
          encoding: {text: {field: label}}
  - id: kinds
    title: Exposure by kind, largest first
    table: exposure_by_kind
    alt: Stacked bars of each kind's exposure by surface. The table "By kind" has the numbers.
    spec:
      height: {step: 19}
      transform:
        - {window: [{op: row_number, as: place}]}
        - {filter: "datum.place <= 25"}
        - {calculate: "truncate(datum.kind, 18) + ' (' + format(datum.items, ',') + ')'", as: name}
        - {calculate: "(datum.in_brief || 0) - (datum.in_both || 0)", as: Brief only}
        - {calculate: "datum.in_both || 0", as: Both}
        - {calculate: "(datum.in_search || 0) - (datum.in_both || 0)", as: Search only}
        - {calculate: "datum.no_record", as: No record}
        - {fold: [Brief only, Both, Search only, No record], as: [part, number]}
        - {calculate: "indexof(['Brief only', 'Both', 'Search only', 'No record'], datum.part)", as: layer}
      mark: bar
      encoding:
        y: {field: name, type: nominal, title: null, sort: null}
        x: {field: number, type: quantitative, stack: normalize, title: null, axis: {format: "%", tickCount: 4}}
        color: {field: part, scale: *parts, legend: {columnPadding: 6}}
        order: {field: layer}

tables:
  - id: corpus_partition
    title: The corpus by surface
    needs: *reached
    order_by: part_order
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
