"""The models that Latewood runs or calls."""
