"""Linear, as a tracker."""
