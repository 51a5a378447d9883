"""One self-contained HTML page on a conversion: what to hear, to see and to measure."""
