"""Reads a client's frame, and words the error for one."""

import logging

from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from visto import protocol
from visto.actions import Invalid, Refusal
from visto.errors import Problem, Unavailable
from visto.i18n import Words
from visto.protocol import Frame, Json
from visto.store.engines import cause_of

MAX_FRAME_CHARS = 1_000_000

logger = logging.getLogger("visto")


def parse(text: str | None) -> Frame:
    if text is None:
        raise Problem("Send text frames, not binary ones.", code="bad_frame")
    if len(text) > MAX_FRAME_CHARS:
        raise Problem(f"A frame has at most {MAX_FRAME_CHARS:,} characters.", code="too_long")
    try:
        return protocol.FRAMES.validate_python(protocol.read_json(text))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"][1:])) or "type"
        raise Problem(f"{place}: {first['msg']}"[:300], code="bad_frame") from None
    except ValueError as error:
        raise Problem(f"The frame is not JSON: {error}"[:300], code="bad_frame") from None


def error_frame(error: Problem | DBAPIError, theirs: Words, frame: Frame | Problem | None) -> dict[str, Json]:
    if isinstance(error, DBAPIError):
        logger.error("A frame could not be stored: %s", cause_of(error))
        error = Unavailable(theirs.gettext("That could not be saved. Please try again in a moment."))
    return {
        "type": "error",
        "code": error.code,
        "message": error.say(theirs) if isinstance(error, Refusal) else error.detail,
        **({"id": frame.id} if isinstance(frame, protocol.Say | protocol.Submit) else {}),
        **({"fields": error.fields(theirs)} if isinstance(error, Invalid) else {}),
    }
