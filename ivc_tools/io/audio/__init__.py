"""Audio files: finding, decoding and encoding them. A name here is never a command."""
