"""Long-term memory for LLM assistants."""
