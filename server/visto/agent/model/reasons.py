"""A provider's reason for failing, without keys or quotations from the chat."""

import re
from collections.abc import Iterator, Sequence

from pydantic_ai.messages import InstructionPart, ModelMessage

from visto.config import ModelSettings
from visto.masking import mask_text
from visto.protocol import read_json

MAX_CHARS = 400
QUOTED_WORDS = 3
"""So many words in a row are a quotation."""

_WORD = re.compile(r"\w(?:[\w@.+*-]*\w)?")


def reason_for(
    error: Exception,
    settings: ModelSettings,
    messages: Sequence[ModelMessage],
    instructions: Sequence[InstructionPart],
) -> str:
    said = "; ".join(dict.fromkeys(_sentences(getattr(error, "body", None)))) or _causes(error)
    for secret in _secrets(settings):
        said = said.replace(secret, "…")
    private = [
        str(getattr(part, "content", None) or getattr(part, "args", ""))
        for part in [*instructions, *(part for message in messages for part in message.parts)]
    ]
    said = " ".join(said[: MAX_CHARS * 10].replace("\\n", " ").split())
    said = "".join(filter(str.isprintable, mask_text(_without_quotations(said, private))))
    head = [getattr(error, name, None) for name in ("status_code", "provider_error_code")]
    return ": ".join(filter(None, [" ".join(dict.fromkeys(map(str, filter(None, head)))), said]))[:MAX_CHARS]


def _sentences(body: object) -> Iterator[str]:
    """The fields of an error that explain it. Others, such as `input`, repeat the request."""
    match body:
        case str() if body.startswith(("{", "[")):
            try:
                yield from _sentences(read_json(body))
            except ValueError:
                return
        case str():
            yield body
        case list():
            yield from (sentence for item in body for sentence in _sentences(item))
        case {"loc": list(place), "msg": str(message)}:
            yield f"{'.'.join(map(str, place))}: {message}"
        case dict():
            yield from _sentences([body.get(key) for key in ("error", "message", "detail")])


def _causes(error: BaseException) -> str:
    """The chain of causes. An SDK says only "Connection error", and its cause has the details."""
    if getattr(error, "body", None):
        return type(error).__name__
    deepest = error
    while deepest.__cause__:
        deepest = deepest.__cause__
    return " ".join(
        dict.fromkeys(str(one).partition("\n")[0] or type(one).__name__ for one in (error, deepest))
    )


def _secrets(settings: ModelSettings) -> list[str]:
    headers = settings.settings.get("extra_headers")
    given = [*map(str, headers.values())] if isinstance(headers, dict) else []
    given += [settings.api_key.get_secret_value()] if settings.api_key else []
    return [word for value in given for word in value.split() if len(word) > 3]


def _without_quotations(text: str, private: Sequence[str]) -> str:
    runs: set[tuple[str, ...]] = set()
    for one in private:
        theirs = [word.casefold() for word in _WORD.findall(one)]
        runs |= {
            tuple(theirs[at : at + QUOTED_WORDS]) for at in range(max(1, len(theirs) - QUOTED_WORDS + 1))
        }
        runs |= {(word,) for word in theirs if re.search(r"\d{3}|@", word)}
    words = [*_WORD.finditer(text)]
    folded = [word[0].casefold() for word in words]
    hidden = {word.start() for word in words if "**" in word[0]}  # What is left of a masked key.
    for size in range(1, QUOTED_WORDS + 1):
        for at in range(len(words) - size + 1):
            if tuple(folded[at : at + size]) in runs:
                hidden |= {word.start() for word in words[at : at + size]}
    return re.sub(r"…(\W*…)+", "…", _WORD.sub(lambda word: "…" if word.start() in hidden else word[0], text))
