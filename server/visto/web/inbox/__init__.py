"""The team's pages, under /inbox. Each section is a sub-package with its templates, styles and scripts."""
