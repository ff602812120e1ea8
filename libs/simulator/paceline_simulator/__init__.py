"""A stand-in model provider that speaks OpenRouter's protocol and keeps a bill."""
