"""Pure functions over English and Chinese text."""
