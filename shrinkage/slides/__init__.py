"""Build a 16:9 deck from scenes, as a PowerPoint file and as a vector PDF."""
