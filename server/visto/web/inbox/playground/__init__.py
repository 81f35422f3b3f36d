"""The widget inside the inbox, with what the agent did beside it."""
