"""What crosses a process boundary: HTTP bodies, messages and their subjects."""
