"""Help sites: crawling them, and keeping what they gave in the database."""
