models:
  - name: int_store_parts
    description: One row, saying whether the snapshot has a Markdown store, and which indexes.
  - name: int_index_entries
    description: One row per index and id that it names in the run's snapshot.
  - name: int_record_versions
    description: One row per version of a Markdown record, up to the run's snapshot.
  - name: int_links
    description: One row per link in the run's snapshot, with the record that it last led to.
  - name: int_components
    description: One row per linked record, with a number that its whole component shares.

unit_tests:
  - name: a_component_is_whatever_links_join_in_either_direction
    model: int_components
    given:
      - input: ref('int_links')
        format: csv
        rows: |
          from_item_id,to_item_id
          g,b
          g,f
          c,f
          c,e
          a,e
          d,h
          i,i
          j,
    expect:
      format: csv
      rows: |
        item_id,root
        a,1
        b,1
        c,1
        e,1
        f,1
        g,1
        d,4
        h,4
