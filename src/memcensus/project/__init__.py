"""A user's own models, suites and report sections, which the config's `project` names."""
