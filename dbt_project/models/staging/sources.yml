sources:
  - name: archive
    description: Views over the Parquet files that the manifest listed when the run was planned.
    tables:
      - {name: items, description: "An item that was added, changed or removed in one snapshot."}
      - {name: requests, description: "One request, empty ones too."}
      - {name: serves, description: An item logged as selected for one request.}
      - {name: deliveries, description: An item that a response held; NULL for an empty response.}
      - {name: shadow, description: "One shadowed request, with both arms."}
      - {name: searches, description: One search call.}
      - {name: links, description: "A link that was added, changed or removed in one snapshot."}
      - {name: index_entries, description: A change in what an index holds of an item.}
      - {name: rejects, description: An unreadable row or value.}

  - name: audit
    description: The run's plan, config and manifest. They are tables, so no SQL holds users' text.
    tables:
      - {name: run, description: "One row: week, as-of, snapshot and settings."}
      - {name: policy, description: "One row: weights, floors and windows."}
      - {name: kind_importance, description: The importance of a kind's items that have none.}
      - {name: path_patterns, description: "LIKE patterns by role: global, agent or scope."}
      - {name: probes, description: Request ids and agents that the config calls probes.}
      - {name: settings, description: "A number or switch of the config, by its dotted key."}
      - {name: loads, description: One load of the archive.}
      - {name: ledger, description: What became of the rows that each load read.}
      - {name: files, description: "An archive file, its listed rows and whether its hash matches."}
      - {name: rolled_serves, description: "int_serve_rollup as the last run left it, or no rows."}
      - {name: rollup, description: "One row: the instant and the load that rolled_serves reaches."}
      - {name: observations, description: What each source last declared that it can observe.}
