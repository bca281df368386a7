id: loading
title: Loading
lead:
  - "Lines of always-loaded files that lie past their cap: {store.lines_beyond_cap}."
  - "Sessions that began this week: {sessions.week.started}. Those that were given no memory: {sessions.week.without_memory}."

figures:
  - id: store.lines_beyond_cap
    label: Lines that never load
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

tables:
  - id: loaded_files
    title: Files that are cut
    where: is_cut
    order_by: item_id
    needs: [loading.cap]
    columns: {item_id: File, first_cut_line: Cut from line, lines_beyond_cap: Lines lost, characters_beyond_cap: Characters lost}

findings:
  - id: sessions_unseen
    title: Nothing shows whether sessions load this memory
    priority: 31
    when: [store.index_beyond_cap is measurable, sessions.week.started is not measurable, exposure.no_record_share is not measurable]
    says: The store's {store.records} records were read with no transcript of a session beside them.
    why: An index that has stopped loading, or topic files that are never opened, show only in transcripts.
    next_step: >-
      If the agent keeps transcripts, name the project's folder that holds them, and not the memory
      folder alone. Where the memory lies elsewhere, give that as the source's `workspace`.
