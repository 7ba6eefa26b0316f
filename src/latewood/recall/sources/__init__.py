"""Where candidates come from. A source only proposes."""
