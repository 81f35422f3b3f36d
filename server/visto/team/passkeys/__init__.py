"""Passkeys: adding one, signing in with one, and what is stored of them."""
