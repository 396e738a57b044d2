"""Encoders that write figures and frames as image, document and video files."""
