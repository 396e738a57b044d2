"""Files on disk: safe writes, locks, digests and text decoding."""
