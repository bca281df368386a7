models:
  - name: int_request_facts
    description: One row per organic request that the monitor looks back on, with what it returned.
