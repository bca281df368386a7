"""Facts about texts and vectors. Extract archives the facts, and never what they are of."""
