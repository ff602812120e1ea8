"""The words of the coach, of readiness and of history."""
