class UserError(Exception):
    """A fault that the user can put right. Its text is one line that names the cause."""
