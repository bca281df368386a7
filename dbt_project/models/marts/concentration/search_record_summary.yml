models:
  - name: search_record_summary
    config: {meta: {needs: [search.events]}}
    description: One row if the week has searches in traces or a recall journal, and else none.
    columns:
      - name: searches
        data_type: bigint
        description: Those searches.
      - name: truncated
        data_type: bigint
        description: Searches whose record lost some of the ids that were returned.
      - name: unrecorded
        data_type: bigint
        description: Searches whose record names no result, and does not say that there was none.
      - name: incomplete
        data_type: bigint
        description: Both together.
