"""The coach and the app's other AI routes: what a model is asked, and what code makes of it."""
