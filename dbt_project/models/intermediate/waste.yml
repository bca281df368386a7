models:
  - name: int_stale_items
    description: >-
      One row per item, live or gone, that is marked as superseded or is past its expiry.
      `latest_id` ends its chain of replacements within one owner. Where there is no such item,
      `ambiguity` is cycle, other_owner or missing. A mark is declared if the store or the config
      says what it means.
  - name: int_harmful_items
    description: >-
      One row per item that a holdout shows to hurt, and per live item of its owner with its text.
  - name: int_duplicates
    description: >-
      One row per live item that repeats another of its owner, exactly or nearly. `action` is NULL
      for a copy that is stale, machine-written or always loaded. Empty items are not copies.
