import logging
import traceback
from typing import Any


class Discreet(logging.Formatter):
    """An exception's text may quote a name, a token or a look, so only its kind and its place are logged."""

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None
        if record.name == "celery.app.trace" and isinstance(record.args, dict):
            record.msg, record.args = "task %s failed", (record.args.get("name"),)
        return super().format(record)

    def formatException(self, failure: Any) -> str:
        kind, error, trace = failure
        code = getattr(error.__cause__ or error, "sqlstate", None) or getattr(error, "errno", None) or ""
        frames = traceback.format_tb(trace) if hasattr(trace, "tb_frame") else []
        return "".join(frames) + f"{kind.__module__}.{kind.__name__} {code}"
