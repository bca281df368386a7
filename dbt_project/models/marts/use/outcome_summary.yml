models:
  - name: outcome_summary
    description: >-
      One row on the chosen outcome, up to as-of; none where there is no outcome.
    columns:
      - name: names
        data_type: bigint
        description: How many outcomes have rows, by name.
      - name: name
        data_type: varchar
        description: The chosen one; NULL where none is.
      - name: listed
        data_type: varchar
        description: The commonest names, for a message.
      - name: outcomes
        data_type: bigint
        description: Tasks or requests with a value.
      - name: week_outcomes
        data_type: bigint
        description: Those dated in the week.
      - name: joined
        data_type: bigint
        description: Outcomes that join a logged request.
      - name: week_joined
        data_type: bigint
        description: Those dated in the week.
      - name: has_arms
        data_type: boolean
        description: Some outcome names an arm of a trial.
      - name: replaced_rows
        data_type: bigint
        description: Rows that gave way to a later one for the same task or request.
      - name: mean
        data_type: double
        description: The sum of the values over that of the denominators, which are 1 where none is given.
      - name: week_mean
        data_type: double
        description: The same, of the week's outcomes.
      - name: unjoined_id
        data_type: varchar
        description: The id of one outcome that joins nothing.
      - name: requests
        data_type: bigint
        description: The week's requests, without probes.
      - name: covered_requests
        data_type: bigint
        description: Those that an outcome joins.
      - name: joined_share
        data_type: double
        description: joined / outcomes.
      - name: week_joined_share
        data_type: double
        description: week_joined / week_outcomes.
      - name: covered_share
        data_type: double
        description: covered_requests / requests.
