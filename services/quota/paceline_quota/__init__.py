"""Admission (bans, counters, budgets, the choice of model), admin settings, and usage."""
