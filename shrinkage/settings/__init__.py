"""Option definitions, the settings file, and their resolution into `Settings`."""
