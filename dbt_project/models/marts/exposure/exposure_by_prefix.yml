models:
  - name: exposure_by_prefix
    description: One row per path prefix of the live corpus.
    columns:
      - name: path_prefix
        data_type: varchar
        description: The first folders of the path; report.prefix_depth says how many.
      - name: items
        data_type: bigint
        description: Live items in the group.
      - name: exposed
        data_type: bigint
        description: Those with a record on an observed surface; NULL if none is observed.
      - name: no_record
        data_type: bigint
        description: Those with a record on no observed surface.
      - name: exposed_share
        data_type: double
        config: {meta: {unit: share}}
        description: exposed / items.
      - name: in_brief
        data_type: bigint
        description: Those logged in a brief; NULL if briefs are not observed.
      - name: in_search
        data_type: bigint
        description: Those with a search event or a positive counter; NULL if search is not observed.
      - name: in_both
        data_type: bigint
        description: Those on both surfaces; NULL unless both are observed.
