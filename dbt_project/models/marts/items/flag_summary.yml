models:
  - name: flag_summary
    description: How many items have each sort of flag, in one row.
    columns:
      - name: unsound
        data_type: bigint
        description: Items with a vector that must be made again.
      - name: hubs
        data_type: bigint
        description: Items that are near to much of their owner's store.
      - name: secrets
        data_type: bigint
        description: Items that hold a credential.
      - name: junk
        data_type: bigint
        description: Items that are empty, an echo, or dated by a word that has lapsed.
      - name: chosen_pairs
        data_type: bigint
        description: Pairs that were served together, or are near neighbours.
      - name: judged_pairs
        data_type: bigint
        description: Those on which the judge has given a verdict.
      - name: conflicts
        data_type: bigint
        description: Pairs that contradict each other, in its opinion.
      - name: paraphrases
        data_type: bigint
        description: Pairs that say the same, in its opinion.
      - name: judged_share
        data_type: double
        description: The judged pairs over the chosen.
      - name: with_vectors
        data_type: bigint
        description: Live items that have a vector.
