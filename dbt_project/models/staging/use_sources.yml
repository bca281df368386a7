sources:
  - name: archive
    tables:
      - {name: uses, description: Whether a request used an item. A row with no item says that it used none.}
      - {name: holdouts, description: "An item that was selected under a holdout, kept or withheld."}
      - {name: outcomes, description: "How a task or a request turned out, or a correction of that."}
  - name: audit
    tables:
      - {name: outcome, description: "One row: the config's outcomes.name, and whether higher or lower is better."}
