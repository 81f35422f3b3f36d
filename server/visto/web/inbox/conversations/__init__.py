"""The list of conversations, each one's transcript, and export and erasure."""
