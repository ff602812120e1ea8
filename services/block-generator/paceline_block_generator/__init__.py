"""Claims a block, calls the model, saves weeks as they come, and walks the retry ladder."""
