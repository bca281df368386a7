sources:
  - name: audit
    tables:
      - {name: shared_owners, description: An owner whose items the config lets any user have.}
