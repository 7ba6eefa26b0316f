"""What a caller puts into a memory: messages, feedback, and edits such as pins."""
