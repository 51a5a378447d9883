"""The shell recipe's bookkeeping: settings, what is up to date, and delivery.

Every step starts this code, so it must not import NumPy.
"""
