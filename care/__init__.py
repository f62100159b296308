"""The data, and its rules."""

from analysis.errors import UserError

__all__ = ["UserError"]
