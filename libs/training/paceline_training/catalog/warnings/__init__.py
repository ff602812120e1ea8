"""The warnings that go with a plan."""
