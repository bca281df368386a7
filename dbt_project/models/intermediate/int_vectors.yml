models:
  - name: int_vectors
    description: The facts about each live item's vectors, with the model and width that are in use.
