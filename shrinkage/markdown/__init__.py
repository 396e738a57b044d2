"""Markdown marker evaluation: the `sync` command, the Sphinx extension and the MkDocs plugin."""
