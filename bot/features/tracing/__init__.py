"""`/countersign why`, and the project's standing reports."""
