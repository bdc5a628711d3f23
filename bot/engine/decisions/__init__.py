"""Open decisions, and the results that bear on them."""
