"""The Actions page, and the form in which an editor makes one."""
