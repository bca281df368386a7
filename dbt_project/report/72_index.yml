id: index
title: Index
lead:
  - "Items that the index does not name: {store.unindexed}. Entries that name no item: {store.index_dangling}."
  - "Items that can never load, because their entry lies past the cap: {store.index_beyond_cap}."
  - The retrieval index holds {index.chunks} chunks of {index.files} files.

figures:
  - id: store.unindexed
    label: Items missing from the index
    value: index_summary.unindexed
    notable_change: 0.1
    universe: Live items
    needs: &index [index, corpus]
    headline: 13
  - id: store.index_dangling
    label: Index entries that name no item
    value: index_summary.dangling
    universe: Distinct files that an index names
    needs: *index
  - id: store.index_beyond_cap
    label: Items past the point where the index is cut
    value: index_summary.beyond_cap
    notable_change: 0.1
    universe: Live items, by their first entry
    needs: &cap [index.cap, corpus]
    headline: 14
  - id: store.index_stale
    label: Items changed since indexing
    value: index_summary.stale
    universe: Live items in the retrieval index, by content hash
    needs: [index.retrieval, index.hashes, corpus]
  - id: index.files
    label: Files in the retrieval index
    value: index_summary.files
    universe: &held The retrieval index, leftovers included
    needs: [index.retrieval, corpus]
  - id: index.chunks
    label: Chunks in the retrieval index
    value: index_summary.chunks
    universe: *held
    needs: [index.retrieval, corpus]
    undefined: The index does not give a chunk count for every file.
  - id: index.without_vector
    label: Indexed files with no vector
    value: index_summary.without_vector
    universe: *held
    needs: [index.retrieval, index.vectors, corpus]

tables:
  - id: index_beyond_cap
    title: Items that can never load
    model: index_items
    where: is_live and is_beyond_cap
    order_by: position, item_id
    needs: *cap
    in_full: true
    note: The loader cuts the index file before their line, so no session is told of them.
    columns: {item_id: Item, title: Title, position: Line}
  - id: index_problems
    title: Where the index and the store differ
    model: index_items
    where: problem <> 'past the loading cap'
    order_by: problem, index_name, item_id
    needs: *index
    columns: {item_id: Item, title: Title, problem: Problem, index_name: Index, position: Line}

findings:
  - id: index_empty
    title: The search index is empty
    priority: 12
    when: [index.files <= 0, corpus.live >= 1]
    says: The retrieval index holds none of the {corpus.live} items, so no search of it can find one.
    why: An empty index gives no error. Each search finds nothing, as if nothing had been stored.
    next_step: Rebuild the index with the system's own command, and read its output for embedding or path errors.
