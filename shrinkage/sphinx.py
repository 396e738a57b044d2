"""The Sphinx entry point, for `extensions = ["shrinkage.sphinx"]` in conf.py."""

from shrinkage.markdown.sphinx_extension import setup

__all__ = ["setup"]
