"""An agent that someone else wrote, reached over AG-UI. It is trusted no more than a model."""
