"""One module for each measure, with a `measure(effort)` that starts all that it needs."""
