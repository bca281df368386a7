models:
  - name: index_summary
    description: One row. index_evidence says which of its counts rest on an index that was read.
    columns:
      - name: unindexed
        data_type: bigint
        description: Live items that no index names.
      - name: dangling
        data_type: bigint
        description: Ids that an index names and the snapshot lacks.
      - name: beyond_cap
        data_type: bigint
        description: Live items whose entry lies past the loading cap.
      - name: stale
        data_type: bigint
        description: Live items that changed since indexing.
      - name: with_hashes
        data_type: bigint
        description: Live items whose hash can be compared with the index's.
      - name: files
        data_type: bigint
        description: Files in the retrieval index.
      - name: live_files
        data_type: bigint
        description: Those of them that are live.
      - name: with_vector_flag
        data_type: bigint
        description: Indexed files of which the index says whether they are embedded.
      - name: without_vector
        data_type: bigint
        description: Indexed files that are not embedded.
      - name: chunks
        data_type: bigint
        description: Chunks in the retrieval index; NULL unless every file has a count.
