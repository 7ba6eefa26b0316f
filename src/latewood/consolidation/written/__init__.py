"""What an LLM writes in place of the rules: facts, summaries and profiles, each checked against its sources."""
