models:
  - name: archive_gaps
    description: One row per log and time before as-of for which the archive cannot vouch.
    columns:
      - name: subject
        data_type: varchar
        description: The log. It is brief, search, deliveries, searches, shadow or rejects.
      - name: cause
        data_type: varchar
        description: >-
          rejected, cut, unopened, damaged, removed, stopped, skipped, retracted, shared, rewritten,
          dropped, killed, limited, waiting or expired.
      - name: first_at
        data_type: timestamp
        description: When it begins, or NULL if that is unknown.
      - name: last_at
        data_type: timestamp
        description: When it ends, or NULL if it lasts.
      - name: may_overcount
        data_type: boolean
        description: Rows may count twice, as well as be missing.
      - name: reason
        data_type: varchar
        description: A sentence that names the source.
      - name: is_in_week
        data_type: boolean
        description: It reaches into the audited week.
      - name: is_in_last_week
        data_type: boolean
        description: It reaches into the week before.
