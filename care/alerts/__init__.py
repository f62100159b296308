"""The three kinds of alert, what carers do with them, and how they reach people."""
