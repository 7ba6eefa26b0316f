"""What is known beyond the messages: facts, the time tree, profiles, mood and retention. Pure, with no I/O."""
