models:
  - name: store_summary
    description: One row. store_evidence says whether there is a store for it to describe.
    columns:
      - name: records
        data_type: bigint
        description: Markdown records, the index file excluded.
      - name: size_bytes
        data_type: bigint
        description: Their size on disk.
      - name: links
        data_type: bigint
        description: Distinct resolved pairs of records, without self-links.
      - name: isolated
        data_type: bigint
        description: Records with no resolved link in or out.
      - name: incomplete
        data_type: bigint
        description: Records that lack a description, a category, or a lesson's two parts.
      - name: near_duplicates
        data_type: bigint
        description: Records that nearly repeat an earlier one.
      - name: duplicate_names
        data_type: bigint
        description: Names that several records have.
      - name: duplicate_ids
        data_type: bigint
        description: Ids that several records declare.
      - name: components
        data_type: bigint
        description: Groups of two or more linked records.
      - name: largest_component
        data_type: bigint
        description: Records in the largest group.
      - name: resolved
        data_type: bigint
        description: Records with a unique token.
      - name: unresolved
        data_type: bigint
        description: Records with none.
      - name: resolved_by_id
        data_type: bigint
        description: Records whose token is a declared id.
      - name: linked_reach
        data_type: bigint
        description: Records with no record of exposure, one link from an exposed one.
      - name: dangling_links
        data_type: bigint
        description: Pairs of a record and a target that resolves to nothing.
      - name: dangling_by_deletion
        data_type: bigint
        description: Those whose target is known to have been deleted.
