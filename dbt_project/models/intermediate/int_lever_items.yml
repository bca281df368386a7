models:
  - name: int_lever_items
    description: One row per item served in the week, with a number for it and one for its owner's copies of its content.
