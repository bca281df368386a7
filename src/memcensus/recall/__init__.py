"""Whether the search still finds what it found. The canary's gate and the audit both judge here."""
