models:
  - name: request_summary
    description: One row per surface, on the week's empty and repeated requests. Probes are left
      out.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: searches_source
        data_type: varchar
        description: The kind of source whose result counts are used, or NULL for the log of served
          ids.
      - name: counted_requests
        data_type: bigint
        description: Requests in that log whose number of results is known.
      - name: empty_requests
        data_type: bigint
        description: Those that returned nothing.
      - name: uncounted_requests
        data_type: bigint
        description: Requests in that log whose number of results is not known.
      - name: shows_empty
        data_type: boolean
        description: Whether that log is known to record an empty request.
      - name: empty_share
        data_type: double
        config: {meta: {unit: share}}
        description: empty_requests / counted_requests.
      - name: requests
        data_type: bigint
        description: Requests in the log of served ids.
      - name: repeated_requests
        data_type: bigint
        description: Those that repeat another's caller and items within 50 ms.
      - name: has_whole_seconds
        data_type: boolean
        description: Whether no time has a fraction of a second.
      - name: is_within_chance
        data_type: boolean
        description: Its callers also repeat themselves after longer pauses, often enough to explain these.
      - name: first_repeat_at
        data_type: timestamp
        description: The time of the first repeat.
      - name: example
        data_type: varchar
        description: The ids of the first repeat and of the request that it repeats.
      - name: unexplained_share
        data_type: double
        config: {meta: {unit: share}}
        description: repeated_requests / requests, or 0 if chance could explain them.
