"""All input and output. The folders hold the formats, and the modules here what they share."""
