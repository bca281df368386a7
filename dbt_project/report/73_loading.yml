id: loading
title: Loading
lead:
  - "Lines of always-loaded files that lie past their cap: {store.lines_beyond_cap}."
  - "Sessions that began this week: {sessions.week.started}. Those that were given no memory: {sessions.week.without_memory}."
  - "Items that no session on record has opened: {sessions.unread_items}."

figures:
  - id: store.lines_beyond_cap
    label: Lines of memory files that never load
    value: loading_summary.lines_beyond_cap
    notable_change: 0.1
    universe: Files that are loaded into every session, links or prose
    needs: [loading.lines, corpus]
    headline: 14
  - id: sessions.week.started
    label: Sessions this week
    value: loading_summary.week_sessions
    universe: Sessions that began in the week, and whose transcript can show what was loaded
    needs: [sessions]
  - id: sessions.week.without_memory
    label: Sessions without memory this week
    value: loading_summary.week_missed
    universe: The week's sessions, since the memory file was written
    needs: [sessions]
    headline: 5
  - id: sessions.unread_items
    label: Items never opened
    value: unread_summary.unread_items
    universe: Live items, over all the sessions on record
    needs: &unread [sessions, corpus, corpus.items, search.ids, exposure.unreached]
    headline: 3
  - id: sessions.only_listed_items
    label: Items listed in the index and never opened
    value: unread_summary.only_listed_items
    universe: Live items, over all the sessions on record
    needs: [sessions, corpus, corpus.items, search.ids, exposure.described]

tables:
  - id: unread_items
    title: Items never opened
    model: item_exposure
    where: not in_search
    order_by: in_brief, item_id
    needs: *unread
    note: Those that were never listed either come first.
    columns: {item_id: Item, title: Title, kind: Category, in_brief: Listed in a brief}
  - id: loaded_files
    title: Files that are cut
    where: is_cut
    order_by: item_id
    needs: [loading.cap]
    columns: {item_id: File, first_cut_line: Cut from line, lines_beyond_cap: Lines lost, characters_beyond_cap: Characters lost}

findings:
  - id: items_unread
    title: No session on record has opened most of the items
    priority: 50
    when: [sessions.unread_items >= 5 on record, sessions.unread_items >= 0.51 * corpus.live on record]
    unless: [records_read]
    says:
      - Of {corpus.live} items, {sessions.unread_items} were never opened, such as {unread_items[0].item_id}.
      - Of those, {sessions.only_listed_items} items were listed in the index, and {exposure.no_record} items have no record of being served.
    why: What a file says beyond its one line reaches the agent only when it is opened. It may not have been needed yet.
    next_step: >-
      Go through the list. Where a file should have been opened, reword its line in the index to say
      when. `memcensus explain ITEM` gives one file's history.
    table: unread_items
  - id: sessions_unseen
    title: Nothing shows whether sessions load this memory
    priority: 31
    when: [store.index_beyond_cap is measurable, sessions.week.started is not measurable, exposure.no_record_share is not measurable]
    says: The store's {store.records} items were read with no transcript of a session beside them.
    why: An index that has stopped loading, or topic files that are never opened, show only in transcripts.
    next_step: >-
      If the agent keeps transcripts, name the project's folder that holds them, and not the memory
      folder alone. Where the memory lies elsewhere, give that as the source's `workspace`.
