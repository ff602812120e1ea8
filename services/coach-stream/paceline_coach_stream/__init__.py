"""All model work that a person is waiting on: the chat streams and the one-shot routes."""
