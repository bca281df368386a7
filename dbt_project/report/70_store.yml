id: store
title: Linked items
lead:
  - The store holds {store.records} items and {store.links} links between them.
  - "Items with no link in or out: {store.isolated}. Links that lead nowhere: {store.dangling_links}."
  - Of those, {store.unwritten_links} may be to an item that is yet to be written. This system allows that, so they do not count as broken.
  - "Items with no sign of exposure that are one link from an exposed one: {exposure.linked_reach}."
  - An id or text of their own, called a token, identifies {gate.resolved} of the items.

figures:
  - id: store.records
    label: Items
    value: store_summary.records
    universe: &records Markdown files, other than an index file
    needs: &store [store, corpus]
  - id: store.bytes
    label: Bytes
    value: store_summary.size_bytes
    universe: *records
    needs: *store
  - id: store.links
    label: Links between items
    value: store_summary.links
    universe: Distinct resolved pairs; no self-links, and none from code
    needs: *store
    headline: 11
  - id: store.dangling_links
    label: Links that lead nowhere
    value: store_summary.dangling_links
    notable_change: 0.1
    universe: Distinct pairs of an item and an unresolved target
    needs: *store
    headline: 15
  - id: store.unwritten_links
    label: Links to an item that is yet to be written
    value: unwritten_link_summary.links
    universe: Dangling links that no known deletion or misspelling explains
    needs: *store
    undefined: This system does not allow such links.
  - id: store.dangling_by_deletion
    label: Links left dangling by a deletion
    value: store_summary.dangling_by_deletion
    universe: Dangling links
    needs: [store, corpus, store.deletions]
  - id: store.isolated
    label: Items with no link in or out
    value: store_summary.isolated
    notable_change: 0.1
    universe: Items; dangling links and index entries do not count
    needs: *store
    headline: 12
  - id: store.components
    label: Groups of linked items
    value: store_summary.components
    universe: Components of two or more items, with links taken both ways
    needs: *store
  - id: store.largest_component
    label: Items in the largest group
    value: store_summary.largest_component
    universe: Items with a link
    needs: *store
  - id: store.incomplete
    label: Incomplete items
    value: store_summary.incomplete
    universe: Items; a lesson also needs its reason and when it applies
    needs: *store
  - id: store.near_duplicates
    label: Items that nearly repeat another
    value: store_summary.near_duplicates
    universe: Items of four words or more; the first of each set is not counted
    needs: &twins [store, corpus, store.near_duplicates]
  - id: store.duplicate_names
    label: Names that several items have
    value: store_summary.duplicate_names
    universe: Frontmatter names, letter case ignored
    needs: *store
  - id: store.duplicate_ids
    label: Ids that several items declare
    value: store_summary.duplicate_ids
    universe: Declared ids, letter case ignored
    needs: *store
  - id: exposure.linked_reach
    label: No record, but one link from an exposed one
    value: store_summary.linked_reach
    universe: Items with no record; links are taken both ways
    needs: &reach [store, corpus, exposure.described]
  - id: gate.files
    label: Items checked for a unique token
    value: store_summary.records
    universe: The whole store
    needs: *store
  - id: gate.resolved
    label: Items with a unique token
    value: store_summary.resolved
    universe: The whole store; {resolved_by_id} by a declared id, the rest by their text
    needs: *store
  - id: gate.unresolved
    label: Items with no id or text of their own
    value: store_summary.unresolved
    universe: The whole store
    needs: *store
    headline: 16

charts:
  - id: graph
    title: The graph
    table: store_graph
    alt: Network of {store.records} items and {store.links} links, in {store.components} groups. {store.isolated} items are alone.
    spec: {mark: graph}

tables:
  - id: store_graph
    title: The graph
    order_by: node
    needs: *store
  - id: dangling_links
    title: Links that lead nowhere
    order_by: deleted_item_id nulls last, from_item_id, target
    needs: *store
    note: A match under about 75% is more likely an item that was never written than a misspelling.
    columns: {from_item_id: In item, target: Target, deleted_item_id: Deleted item, nearest_item_id: Nearest name, name_match_share: Match}
  - id: near_duplicates
    title: Near-duplicate items
    model: store_records
    where: twin_id is not null
    order_by: shared_text_share desc, item_id
    needs: *twins
    columns: {item_id: Item, title: Title, twin_id: Nearly repeats, shared_text_share: Word pairs in common}
  - id: gate_unresolved
    title: Items with no unique token
    model: store_records
    where: token is null
    order_by: item_id
    needs: *store
    folded: true
    columns: {item_id: Item, title: Title, size_bytes: Bytes, twin_id: Nearly repeats}
  - id: linked_reach
    title: No record of exposure, but one link from an exposed item
    model: store_records
    where: is_within_reach
    order_by: item_id
    needs: *reach
    folded: true
    columns: {item_id: Item, title: Title, exposed_neighbour: Exposed neighbour}
  - id: store_components
    title: Groups of linked items
    order_by: component
    needs: *store
    folded: true
    columns: {component: Group, records: Items, links: Links, exposed: Exposed, hub_item_id: Most linked item}
  - id: isolated_records
    title: Items with no link in or out
    model: store_records
    where: component is null
    order_by: item_id
    needs: *store
    folded: true
    columns: {item_id: Item, title: Title, kind: Category, is_exposed: Exposed}
  - id: incomplete_records
    title: Incomplete items
    model: store_records
    where: missing is not null
    order_by: item_id
    needs: *store
    folded: true
    columns: {item_id: Item, title: Title, kind: Category, missing: Lacks}

findings:
  - id: repeated_records
    title: Some items nearly repeat others
    priority: 62
    when: store.near_duplicates >= 1
    says: The store has {store.near_duplicates} items with nearly the same text as another.
    why: Copies take each other's room, and a correction to one leaves the other wrong.
    next_step: Read each pair, since both may be true. If one adds nothing, point its links at the other and delete it.
    table: near_duplicates
  - id: unlinked_records
    title: Many items have no link in or out
    priority: 66
    when: [store.links >= 1, store.isolated >= 5, store.isolated >= 0.25 * store.records]
    says: "{store.isolated} of {store.records} items neither link to another nor are linked to."
    why: An agent that follows links never comes to them, though it may find them in other ways.
    next_step: Link those that qualify or depend on another item.
    table: isolated_records
