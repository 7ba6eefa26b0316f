"""The plain reads, which take no question: messages, facts, profiles, the timeline and the status."""
