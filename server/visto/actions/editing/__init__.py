"""How members switch, make, change and delete actions while Visto serves."""
