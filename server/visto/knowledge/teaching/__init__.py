"""What the team teaches an agent in the inbox."""
