"""Anyone's own tables, from files and databases, as typed records."""
