"""The frame around every page, and the macros that pages share."""
