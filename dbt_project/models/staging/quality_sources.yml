# A new table goes in a new file, since a user's edited copy of an older file would hide it.
sources:
  - name: archive
    tables:
      - {name: text_marks, description: A change in what is wrong with an item's text.}
      - {name: vectors, description: A change in the facts about one vector.}
      - {name: index_trials, description: A change in how an owner's searches fare in a vector index.}
      - {name: pairs, description: A change in a pair that is chosen for the judge.}
      - {name: recall, description: One query of a canary run.}
  - name: audit
    tables:
      - {name: words, description: "One row: the system's own words, such as its word for an item."}
      - {name: recall_run, description: "The canary's latest run that belongs to the week, or no row."}
      - {name: recall_tests, description: A comparison of that run with an earlier one.}
      - {name: recall_lost, description: A query that such a comparison counts as lost.}
      - {name: owners, description: "One row: the config's pattern and unowned_are_shared."}
      - {name: owner_aliases, description: A user and the owner id that the config gives them.}
      - {name: exceptions, description: "An exception of the config, with its check, owner and last day."}
