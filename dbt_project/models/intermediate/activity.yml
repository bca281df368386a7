models:
  - name: int_activity
    description: >-
      One row per day and sign of use before as-of: a log's requests, search calls with no ids,
      new items, and the last rise of an item's counter.
  - name: int_item_counters
    description: >-
      One row per live item that an access counter or a recall store counts. One item of each
      recall store also carries the store's totals.
