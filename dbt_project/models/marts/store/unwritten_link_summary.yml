models:
  - name: unwritten_link_summary
    description: One row, if the system allows a link to a record that is not written yet.
    columns:
      - name: links
        data_type: bigint
        description: Dangling links that no known deletion explains. links_resolve accepts them.
