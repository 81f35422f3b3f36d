"""Matching by meaning: a multilingual sentence encoder that runs in the process."""
