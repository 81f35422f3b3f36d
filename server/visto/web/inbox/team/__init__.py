"""The Team page, the page of one member, and each member's own profile."""
