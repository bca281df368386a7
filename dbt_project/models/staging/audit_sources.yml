sources:
  - name: audit
    tables:
      - {name: source_kinds, description: A kind of source and one capability that it declares.}
      - {name: blind_spots, description: "A kind of source, and a sentence on what it cannot see."}
      - {name: gaps, description: A time for which the archive cannot vouch for a log.}
      - {name: left_out, description: "A file in a source's folder that was not read."}
      - {name: dbt_tests, description: The result of a dbt test. It is filled after the models are built.}
      - {name: changes, description: A change to the memory system that the config marks.}
      - {name: figures, description: A figure of a published week or of this one. It is filled after replay.}
