"""The parts of `answerer`.

`reading` runs the lookup tools and numbers what they find as `sources`. `statements` checks and labels what a
model says of those. `lists` and `plain` make the answers that no model words. `turns` has the earlier ones.
"""
