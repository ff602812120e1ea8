"""Paceline beside what a team would use instead, on one simulator and one machine."""
