models:
  - name: stg_item_details
    description: One row per item and snapshot in which it was added, changed or removed.
  - name: stg_item_changes
    description: The columns of stg_item_details that exposure, salience and replay keep of an item.
  - name: stg_requests
    description: One row per archived request.
  - name: stg_serves
    description: One row per logged slot.
  - name: stg_deliveries
    description: One row per item in a response; one with no item for an empty response.
  - name: stg_shadow
    description: One row per shadowed request.
