"""The kinds of source. Each is a module whose `SOURCE` describes it."""
