"""The build pipeline: job planning, the cache, rendering and worker processes."""
