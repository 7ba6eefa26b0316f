"""Learning from use: better prompts, training data and LoRA adapters."""
