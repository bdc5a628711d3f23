"""Changes that are asked for in conversation: a model names them, code draws a card, and a person applies it.

Begin with `drafting`, which changes nothing. `applying` is what the card's buttons do.
"""
