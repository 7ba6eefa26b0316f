"""The summaries of the time tree, extractive or written by an LLM, and the profiles that an LLM writes."""
