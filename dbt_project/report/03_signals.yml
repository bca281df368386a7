id: signals
title: What moved
details_only: true
when_any: [signals.watched is measurable]
lead:
  - "Daily signals that are watched: {signals.watched}. Changed for the worse: {signals.worse}."

figures:
  - id: signals.watched
    label: Daily signals that have a past
    value: signal_summary.watched
    universe: &signals The signals of the last 26 weeks
    needs: [signals]
  - id: signals.worse
    label: Signals that changed for the worse
    value: signal_summary.worse
    universe: *signals
    needs: [signals]
  - id: signals.other
    label: Signals that changed for the better, or were accepted
    value: signal_summary.other
    universe: *signals
    needs: [signals]

charts:
  - id: moved_signals
    title: The signals that moved, by day
    table: moved_signals
    least_rows: 3
    alt: Each signal that moved, by day, with a line on the day of its change.
    spec:
      facet: {row: {field: label, title: null, header: {labelAngle: 0, labelOrient: top, labelAnchor: start}}}
      resolve: {scale: {y: independent}}
      spec:
        height: 60
        layer:
          - mark: {type: line}
            encoding:
              x: {field: day, type: temporal, title: null, scale: {type: utc}, axis: {format: "%-d %b", tickCount: 6, labelSeparation: 8}}
              y: {field: value, type: quantitative, title: null, axis: {tickCount: 3}}
          - mark: {type: rule, color: "#c4452f", strokeDash: [3, 3]}
            encoding:
              x: {field: since_day, type: temporal, scale: {type: utc}}

tables:
  - id: signal_changes
    title: Signals that moved
    order_by: verdict desc, since_day desc, z desc, signal, segment
    needs: [signals]
    columns: {says: What moved, segment: For, since_day: Since, shape: Shape, verdict: Verdict}
  - id: moved_signals
    title: Their days
    order_by: label, day
    needs: [signals]
    folded: true
    columns: {label: Signal, day: Day, value: Value, since_day: Moved on}
