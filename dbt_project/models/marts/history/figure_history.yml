models:
  - name: figure_history
    description: >-
      One row per figure and week, for this week and every published one, keyed by system, week and
      figure_id. Those of several homes stack.
    columns:
      - name: system
        data_type: varchar
        description: The audited system's name.
      - name: week
        data_type: date
        description: The week's first day.
      - name: figure_id
        data_type: varchar
        description: The figure's key in report.json.
      - name: label
        data_type: varchar
        description: The figure's name in that week's report.
      - name: unit
        data_type: varchar
        description: count, share, ratio or number.
      - name: value
        data_type: double
        description: NULL where it is not measurable.
      - name: basis
        data_type: varchar
        description: exact, lower_bound, upper_bound, estimate or not_measurable.
      - name: as_of
        data_type: timestamp
        description: The time that the audit describes.
      - name: describes_week
        data_type: boolean
        description: False for a partial week, and for a figure of another week's snapshot.
      - name: definition
        data_type: varchar
        description: A hash of the user's edits and settings that it rests on. NULL if not recorded.
