"""GitHub, as a forge and as a tracker."""
