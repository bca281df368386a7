models:
  - name: index_items
    config: {meta: {needs: [index]}}
    description: One row per index and id, for every entry, and every live item of its source.
    data_tests:
      - unique:
          name: unique_index_items_key
          arguments: {column_name: "(index_name, item_id)"}
          config: {tags: [integrity, keys]}
    columns:
      - name: index_name
        data_type: varchar
        description: listing for an index file such as MEMORY.md, retrieval for a search index.
      - name: item_id
        data_type: varchar
        description: The item's id, or the id that an entry names.
      - name: title
        data_type: varchar
        description: The item's title.
      - name: position
        data_type: bigint
        description: The line of its first entry in an index file.
      - name: chunks
        data_type: bigint
        description: The chunks that the index holds of it.
      - name: has_vector
        data_type: boolean
        description: Whether it is embedded; NULL where the index does not say.
      - name: is_live
        data_type: boolean
        description: Whether the snapshot holds it.
      - name: is_indexed
        data_type: boolean
        description: Whether this index names it.
      - name: is_beyond_cap
        data_type: boolean
        description: Whether its first entry lies past the loading cap.
      - name: is_stale
        data_type: boolean
        description: Whether it changed since indexing; NULL without both hashes.
      - name: problem
        data_type: varchar
        description: Its most serious problem, if any.

unit_tests:
  - name: an_index_is_compared_with_the_corpus_both_ways
    model: index_items
    given:
      - {input: "source('audit', 'run')", rows: [{snapshot_id: 1}]}
      - {input: "source('audit', 'source_kinds')", rows: [{kind: notes, capability: has_corpus}]}
      - input: source('audit', 'ledger')
        rows: [{load_id: 1, source: chunks, table_name: index_entries}]
      - {input: ref('int_record_versions'), rows: []}
      - input: ref('int_live_item_details')
        rows:
          - {item_id: fine, source: notes}
          - {item_id: edited, source: notes}
          - {item_id: plain, source: notes}
          - {item_id: missed, source: notes}
          - {item_id: elsewhere, source: rows}
      - input: ref('int_live_items')
        rows:
          - {item_id: fine, content_hash: aa}
          - {item_id: edited, content_hash: bb}
          - {item_id: plain, content_hash: cc}
          - {item_id: missed}
          - {item_id: elsewhere}
      - input: ref('int_index_entries')
        rows:
          - {index_name: retrieval, item_id: fine, content_hash: AA, has_vector: true}
          - {index_name: retrieval, item_id: edited, content_hash: b0, has_vector: false}
          - {index_name: retrieval, item_id: plain, has_vector: false}
          - {index_name: retrieval, item_id: gone, content_hash: dd}
    expect:
      rows:
        - {item_id: fine, is_stale: false, problem: null}
        - {item_id: edited, is_stale: true, problem: changed since indexing}
        - {item_id: plain, is_stale: null, problem: no vector}
        - {item_id: missed, is_stale: null, problem: not in the index}
        - {item_id: gone, is_stale: null, problem: names no record}
