"""Alerts, what carers do with them, and how they reach people."""
