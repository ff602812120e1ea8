"""Runs all of Paceline on one machine, for `paceline up`, the demo, the tests and benchmarks."""

from paceline_stack.errors import StackError
from paceline_stack.process import Process
from paceline_stack.services import SERVICES, Replica
from paceline_stack.stack import Stack, running_stack

__all__ = ["SERVICES", "Process", "Replica", "Stack", "StackError", "running_stack"]
