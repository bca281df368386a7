models:
  - name: stg_item_attributes
    description: The rows of stg_item_changes, with what their source keeps beside each item.
