models:
  - name: store_records
    config: {meta: {needs: [store]}}
    description: One row per live Markdown record.
    columns:
      - name: item_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: Its path within the store.
      - name: title
        data_type: varchar
        description: Its title or name.
      - name: kind
        data_type: varchar
        description: Its category.
      - name: size_bytes
        data_type: bigint
        description: The file's size.
      - name: missing
        data_type: varchar
        description: The parts that it lacks, of description, category, why and how to apply.
      - name: token
        data_type: varchar
        description: What identifies it uniquely, its id or some text; NULL if nothing does.
      - name: twin_id
        data_type: varchar
        description: An earlier record, by path, that it nearly repeats.
      - name: shared_text_share
        data_type: double
        config: {meta: {unit: share}}
        description: The Jaccard similarity of the two bodies' word pairs.
      - name: component
        data_type: bigint
        description: Its group of linked records, 1 being the largest; NULL when it is isolated.
      - name: is_exposed
        data_type: boolean
        description: Whether an observed surface has a record of it.
      - name: exposed_neighbour
        data_type: varchar
        description: An exposed record that it links to or from.
      - name: links_out
        data_type: bigint
        description: Other records that it links to.
      - name: links_in
        data_type: bigint
        description: Other records that link to it.
      - name: is_within_reach
        data_type: boolean
        description: Whether it has no record of exposure, and is one link from a record that has.
      - name: shared_id
        data_type: varchar
        description: Its declared id, if another record declares it too.
      - name: shared_name
        data_type: varchar
        description: Its name, if another record has it too.
      - name: shares_path
        data_type: boolean
        description: Whether another path differs only in letter case or Unicode form.

unit_tests:
  - name: links_count_once_a_pair_and_reach_runs_both_ways
    model: store_records
    given:
      - input: ref('int_record_versions')
        format: sql
        rows: |
          select *, null::varchar as title, null::varchar as kind, 1 as size, null::varchar as missing,
              null::varchar as token, null::varchar as twin_id, null::double as similarity,
              null::varchar as declared_id, name as name_key
          from (values ('seen', true, 'x'), ('after', true, 'x'), ('before', true, null),
              ('alone', true, null), ('alone', false, 'x')) as given (item_id, is_live, name)
      - input: ref('int_links')
        rows:
          - {from_item_id: seen, to_item_id: after, kind: wiki}
          - {from_item_id: seen, to_item_id: after, kind: markdown}
          - {from_item_id: before, to_item_id: seen}
          - {from_item_id: alone, to_item_id: alone}
          - {from_item_id: alone}
      - input: ref('int_components')
        rows: []
      - input: ref('item_exposure')
        rows:
          - {item_id: seen, is_exposed: true}
          - {item_id: after, is_exposed: false}
          - {item_id: before, is_exposed: false}
          - {item_id: alone, is_exposed: false}
    expect:
      format: csv
      rows: |
        item_id,links_out,links_in,is_within_reach,shared_name
        seen,1,1,false,x
        after,0,1,true,x
        before,1,0,true,
        alone,0,0,false,
