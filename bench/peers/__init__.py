"""What Paceline is compared with, in a Python environment of its own."""
