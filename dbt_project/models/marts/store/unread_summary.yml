models:
  - name: unread_summary
    description: One row on the live items that no search on record returned; none if searches are not observed.
    columns:
      - name: unread_items
        data_type: bigint
        description: Live items that are in no search. Where a search is the reading of a file, those never opened.
      - name: only_listed_items
        data_type: bigint
        description: Those of them that were in a brief, as a line of an index is.
