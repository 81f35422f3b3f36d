"""What the team reads about the past: figures, the audit log's export, and the playground's trace."""
