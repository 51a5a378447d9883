"""Live conversion: a stream of blocks, and the process that learns who is speaking."""
