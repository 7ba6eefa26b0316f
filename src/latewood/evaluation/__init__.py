"""Measures recall, and with an LLM answers, on a benchmark's questions."""
