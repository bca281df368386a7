models:
  - name: stg_item_details
    description: One row per change of an item, with its owner, size and what replaces it.
  - name: stg_serve_details
    description: One row per logged slot, with its user, rank and score.
  - name: stg_request_details
    description: One row per archived request, with its user and session.
