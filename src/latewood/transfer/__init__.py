"""Bringing a history in, and taking it away again."""
