models:
  - name: empty_requests_by_day
    description: One row per surface and day of the week and the four before it, from the one log
      that shows most empty requests. Probes are left out.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: searches_source
        data_type: varchar
        description: The kind of source whose result counts are used, or NULL for the log of served
          ids.
      - name: day
        data_type: date
        description: The day, in UTC.
      - name: is_in_week
        data_type: boolean
        description: Whether it is in the audited week.
      - name: requests
        data_type: bigint
        description: Requests whose number of results is known.
      - name: empty_requests
        data_type: bigint
        description: Those that returned nothing.
      - name: uncounted_requests
        data_type: bigint
        description: Requests whose number of results is not known.
      - name: newcomer_requests
        data_type: bigint
        description: Requests by users who owned nothing a day earlier.
      - name: newcomer_empty
        data_type: bigint
        description: Those that returned nothing.
      - name: empty_share
        data_type: double
        config: {meta: {unit: share}}
        description: empty_requests / requests.
