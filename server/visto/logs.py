"""One JSON object a line. It names conversations and approvals by id, and quotes nobody."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from visto.clock import timestamp
from visto.masking import mask_text

_subject: ContextVar[dict[str, str]] = ContextVar("subject")


def about(**ids: str) -> None:
    """Add these to every line that the running task logs from now on."""
    _subject.set(_subject.get({}) | ids)


def start(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])  # Below that, libraries quote their data.
    logging.getLogger("visto").setLevel(level.upper())
    logging.captureWarnings(True)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": timestamp(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "message": mask_text(record.getMessage().strip()),
            **_subject.get({}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = _describe(error)
        return json.dumps(line, default=str)


def _describe(error: BaseException) -> dict[str, object]:
    """Where it was raised, but not its message, which often holds the value that caused it."""
    causes = error.exceptions if isinstance(error, BaseExceptionGroup) else filter(None, [error.__cause__])
    return {
        "type": type(error).__name__,
        "trace": [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)],
        "causes": [*map(_describe, causes)],
    }
