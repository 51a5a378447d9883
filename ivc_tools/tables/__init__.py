"""All input and output: specifiers, archives, data directories, audio and model files."""
