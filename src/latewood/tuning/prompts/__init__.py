"""Rewrites the extraction and profile prompts from wrong answers, and keeps their versions."""
