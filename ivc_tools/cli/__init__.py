"""One module a command. Each parses, opens tables and calls the library, importing it late."""
