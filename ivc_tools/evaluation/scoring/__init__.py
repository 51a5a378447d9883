"""From a study's audio to its table: each file's scores, and each system's with intervals."""
