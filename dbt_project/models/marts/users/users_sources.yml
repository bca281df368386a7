sources:
  - name: audit
    tables:
      - {name: shared_owners, description: An owner whose items the config lets any user have.}
      - {name: owners, description: "One row: the config's pattern and unowned_are_shared."}
      - {name: owner_aliases, description: A user and the owner id that the config gives them.}
      - {name: exceptions, description: "An exception of the config, with its check, owner and last day."}
