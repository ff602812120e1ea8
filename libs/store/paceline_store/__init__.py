"""Postgres: the tables, their migrations, and the outbox through which changes are announced."""
