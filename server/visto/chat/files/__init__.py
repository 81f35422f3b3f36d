"""A visitor's photos and PDFs."""
