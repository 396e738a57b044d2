"""The numbers that a chapter cites: results.json, and a single fit at any λ."""
