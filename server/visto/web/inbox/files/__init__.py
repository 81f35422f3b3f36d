"""A visitor's files, as a member sees them."""
