"""Statistics and simulations that individual scenes draw."""
