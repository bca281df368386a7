id: input
title: Input
lead:
  - "Rows that could not be read: {extract.rejected}. Unreadable values in rows that were kept: {extract.unreadable_values}."

figures:
  - id: extract.rejected
    label: Unreadable rows
    value: extract_summary.rejected_rows
    universe: &read Every log read so far, and this snapshot
  - id: extract.unreadable_values
    label: Unreadable values in rows that were kept
    value: extract_summary.unreadable_values
    universe: *read
  - id: extract.deferred
    label: Half-written lines left for the next run
    value: extract_summary.deferred_rows
    universe: This run's sources

tables:
  - id: rejected_rows
    title: Unreadable rows
    order_by: source, file, length(location), location, reason
    columns: {file: File, location: Place, reason: Cause, outcome: Outcome}
