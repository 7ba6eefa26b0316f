"""Pure functions over text. What depends on the language is in its pack, en/ or zh/: see packs.py."""
