"""Training the built-in networks, on clean speech that is spoilt on purpose."""
