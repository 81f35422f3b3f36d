"""Cobre, a kitchenware shop. All it knows of Visto is a script tag, a signed identity and a token."""
