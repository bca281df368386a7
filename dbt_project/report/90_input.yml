id: input
title: Input
details_only: true
lead:
  - "Rows that could not be read: {extract.rejected}. Unreadable values in rows that were kept: {extract.unreadable_values}."

figures:
  - id: extract.rejected
    label: Unreadable rows
    value: extract_summary.rejected_rows
    needs: [extract.rejects]
    universe: &read Every log read so far, and this snapshot
  - id: extract.unreadable_values
    label: Unreadable values in rows that were kept
    value: extract_summary.unreadable_values
    needs: [extract.rejects]
    universe: *read
  - id: extract.deferred
    label: Half-written lines left for the next run
    value: extract_summary.deferred_rows
    universe: This run's sources

tables:
  - id: archive_gaps
    title: Where the logs may be incomplete
    order_by: first_at desc nulls last, subject, reason
    note: Figures that reach into these times are bounds or estimates.
    columns: {subject: Log, first_at: From, last_at: To, reason: Cause}
  - id: rejected_rows
    title: Unreadable rows
    order_by: source, file, length(location), location, reason
    columns: {file: File, location: Place, reason: Cause, outcome: Outcome}
  - id: files_left_out
    title: Files that were not read
    order_by: source, file
    folded: true
    columns: {file: File, reason: Cause}
