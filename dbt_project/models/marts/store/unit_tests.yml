unit_tests:
  - name: a_leftover_is_out_of_sync_only_in_a_retrieval_index
    model: check_index_in_sync
    given:
      - input: ref('index_items')
        rows:
          - {item_id: fine, index_name: listing, is_live: true}
          - {item_id: missed, index_name: listing, is_live: true, problem: not in the index}
          - {item_id: dead_line, index_name: listing, is_live: false, problem: names no record}
          - {item_id: leftover, index_name: retrieval, is_live: false, problem: names no record}
    expect:
      rows:
        - {item_id: fine, problem: null}
        - {item_id: missed, problem: not in the index}
        - {item_id: leftover, problem: names no record}

  - name: only_the_lines_of_an_index_file_must_resolve
    model: check_index_links_resolve
    given:
      - input: ref('index_items')
        rows:
          - {item_id: fine, index_name: listing, is_indexed: true, is_live: true}
          - {item_id: dead_line, index_name: listing, is_indexed: true, is_live: false}
          - {item_id: missed, index_name: listing, is_indexed: false, is_live: true}
          - {item_id: leftover, index_name: retrieval, is_indexed: true, is_live: false}
    expect:
      rows:
        - {item_id: fine, is_live: true}
        - {item_id: dead_line, is_live: false}

  - name: a_link_to_an_unwritten_record_is_sound_only_where_the_source_allows_it
    model: check_links_resolve
    given:
      - input: ref('dangling_links')
        rows:
          - {target: typo, is_unwritten: false}
          - {target: unwritten, is_unwritten: true}
          - {target: deleted, deleted_item_id: deleted.md, is_unwritten: false}
      - input: ref('int_links')
        rows:
          - {from_item_id: a, to_item_id: b, target: resolved}
          - {from_item_id: a, to_item_id: a, target: itself}
    expect:
      rows:
        - {target: typo, is_sound: false}
        - {target: unwritten, is_sound: true}
        - {target: deleted, is_sound: false}
        - {target: resolved, is_sound: true}

  - name: a_record_is_ambiguous_by_its_id_name_path_or_text
    model: check_unique_tokens
    given:
      - {input: "source('audit', 'run')", rows: []}
      - {input: "source('audit', 'source_kinds')", rows: []}
      - {input: ref('stg_item_details'), rows: []}
      - input: ref('store_records')
        rows:
          - {item_id: fine, token: t}
          - {item_id: by_id, token: t, shared_id: x}
          - {item_id: by_name, token: t, shared_name: x}
          - {item_id: by_path, token: t, shares_path: true}
          - {item_id: by_text}
    expect:
      rows:
        - {item_id: fine, problem: null}
        - {item_id: by_id, problem: a shared id}
        - {item_id: by_name, problem: a shared name}
        - {item_id: by_path, problem: a path that differs from another only in case or Unicode form}
        - {item_id: by_text, problem: no unique token}
