"""The HTTP server: REST, the memory proxy and MCP, under one set of keys."""
