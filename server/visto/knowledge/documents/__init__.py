"""Reads documents. Each format becomes a `Document`, and `splitting` makes answers of that."""
