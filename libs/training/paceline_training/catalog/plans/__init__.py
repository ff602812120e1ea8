"""The words of a plan."""
