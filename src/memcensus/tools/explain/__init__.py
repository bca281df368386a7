"""Why one memory is, or is not, served."""
