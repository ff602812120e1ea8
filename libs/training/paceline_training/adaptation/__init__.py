"""Adapts a plan to what was really run.

`starting_level` turns the history into a goal, which passes through the same stages as a new
plan's. `assemble` then adds a verdict to the result.
"""

from paceline_training.adaptation.assemble import assemble_adaptation

__all__ = ["assemble_adaptation"]
