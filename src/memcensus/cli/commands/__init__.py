"""Each module here adds its commands in `register(app)`, and imports nothing heavy up front."""
