"""The index of the issues that each project's tracker already has."""
