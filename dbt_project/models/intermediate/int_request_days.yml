models:
  - name: int_request_days
    description: Each day's totals of the organic requests, for each surface and for each of its busiest agents.
