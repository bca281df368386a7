models:
  - name: int_pairs
    description: The pairs of live items that are chosen for the judge, with its verdict where it has given one.
