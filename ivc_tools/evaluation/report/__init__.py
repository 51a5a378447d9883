"""Self-contained HTML pages: a report on some systems, and a blind listening test of them."""
