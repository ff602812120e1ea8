"""Defines the launcher's errors."""


class StackError(Exception):
    """The stack could not do what was asked. The message is written for the person at the shell."""


class FolderInUse(StackError):
    """Another launcher holds the data folder."""
