"""Speed, as ratios to baselines taken in the same run, against stand-ins with simulated delays."""
