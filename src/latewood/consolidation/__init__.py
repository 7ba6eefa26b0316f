"""The write path: storing messages, deriving from them in the background, and erasing them."""
