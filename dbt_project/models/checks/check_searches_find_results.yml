models:
  - name: check_searches_find_results
    description: At most one row, for the run of days with the clearest jump in empty searches, or
      else for the week. Users with no memories yet are left out.
    columns:
      - name: first_day
        data_type: date
        description: Its first day.
      - name: last_day
        data_type: date
        description: Its last day.
      - name: searches
        data_type: bigint
        description: Its searches.
      - name: empty_searches
        data_type: bigint
        description: Those that returned nothing.
      - name: empty_share
        data_type: double
        config: {meta: {unit: share}}
        description: empty_searches / searches.
      - name: earlier_share
        data_type: double
        config: {meta: {unit: share}}
        description: That share on the days before, back to four weeks before the week.
      - name: rise
        data_type: double
        description: empty_share less earlier_share, or 0 if there is no jump.
      - name: week_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of empty searches on the week's days that began with 10 items in the
          store. It is NULL with under 20 searches.
      - name: severity
        data_type: varchar
        description: fail where nine in ten are empty, or else warn.
