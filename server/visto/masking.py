"""Hides credentials from the team and from logs."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus

from visto.protocol import Json, Payload

HIDDEN = "Hidden"

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAME = re.compile(
    r"pass(word|wort|wd|phrase|code)|secret(?!ar)|credential|contrase|kennwort|motdepasse"
    r"|(api|access|private|secret|auth|signing|encryption|license|licence|ssh)_?key"
    r"|^x_(.*_)?key$|tokens?$|^pass$|(^|_)(pwd|pin|otp|cvv|cvc|jwt|auth|authorization|bearer|cookie|mot_de_passe)$"
)
# Only formats that no order number, voucher or address has.
_FORMAT = re.compile(
    r"""
      (?i:\bbearer\s{1,5})(?=[\w.~+/=-]{0,40}[\d_.-][\w~+/=-]|[\w.~+/=-]{16})[\w.~+/=-]{5,}(?<!\.)
    | \bBasic\s{1,5}(?=[A-Za-z]{0,19}[\d+/=]|[A-Za-z]{20})[A-Za-z0-9+/]{12,}={0,2}
    | (?<![\w-])eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*
    | \b(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|shpat_)[\w-]{8,}
    | \b(?:sk-|visto_)[\w-]{32,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
    | \bAIza[\w-]{35}
    | -----BEGIN[A-Z ]{1,30}PRIVATE\ KEY-----[\s\S]*?(?:-----END[A-Z ]{1,30}-----|\Z)
    | (?<=://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)
    """,
    re.VERBOSE,
)
# "password: x", or "my password is x" when x is not a plain word, as in "my password is wrong".
_TOLD = re.compile(
    r"""
    ( (?:\b|(?<=_))(?:pass(?:word|wort|phrase)|kennwort|contrase[ñn]a|mot\ de\ passe
                    |api[\ _-]?key|secret|token|pin)
      ["']? (?: \s{0,5}[:=]\s{0,5}
             | \s{1,5}(?:is|es|ist|lautet|est|è|to):?\s{1,5}(?=\S{0,200}[\d_@#$%&*+]) ) )
    \S+?(?=[.,;]?(?:\s|$))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONG = 8
_MARK = r"[*_~`\\]"  # Of Markdown. Inside a word it may stay as it was typed.
_GAP = r"[\s*_~`\\-]{0,6}"


def is_credential(name: str, value: Json = None) -> bool:
    snake = "_".join(_WORDS.findall(name)).lower()
    return bool(_NAME.search(snake) or (isinstance(value, str) and _FORMAT.fullmatch(value)))


def mask_params(payload: Payload) -> Payload:
    """A request's data as its decider sees it. Only a param's name hides it, since visitors choose values."""
    return {name: HIDDEN if is_credential(name) else value for name, value in payload.items()}


def mask_fields(data: Json) -> Json:
    """Like `mask_params`, at any depth: for a record that a decision rests on."""
    if isinstance(data, dict):
        return {
            name: HIDDEN if value is not None and is_credential(name) else mask_fields(value)
            for name, value in data.items()
        }
    return [*map(mask_fields, data)] if isinstance(data, list) else data


def mask(data: Json, known: Iterable[str] = (), names: Container[str] = ()) -> Json:
    """For data that nobody decides on. It also hides `names`, and in each text what `mask_text` does."""
    known = frozenset(known)
    if isinstance(data, dict):
        return {
            name: HIDDEN
            if value is not None and (name in names or is_credential(name))
            else mask(value, known, names)
            for name, value in data.items()
        }
    if isinstance(data, list):
        return [mask(item, known, names) for item in data]
    if isinstance(data, str):
        return mask_text(data, known)
    return HIDDEN if str(data) in known and len(str(data)) > 3 else data


def mask_text(text: str, known: Iterable[str] = ()) -> str:
    """Hides the `known` values, keys in a well-known format, and what follows "my password is"."""
    if values := _any_of(frozenset(known)):
        text = values.sub(HIDDEN, text)
    return _TOLD.sub(rf"\1{HIDDEN}", _FORMAT.sub(HIDDEN, text))


def credentials_in(data: Json, name: str = "") -> Iterator[str]:
    """The values that `mask` hides for their field's name, to hide them in free text as well."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from credentials_in(value, name if is_credential(name) else key)
    elif isinstance(data, list):
        for item in data:
            yield from credentials_in(item, name)
    elif isinstance(data, str | int) and not isinstance(data, bool) and is_credential(name):
        yield str(data)


@lru_cache(64)
def _any_of(known: frozenset[str]) -> re.Pattern[str] | None:
    spellings = {form for value in known for form in (value, quote(value, safe=""), quote_plus(value))}
    longest_first = sorted(filter(None, spellings), key=len, reverse=True)
    return re.compile("|".join(map(_pattern, longest_first))) if longest_first else None


def _pattern(value: str) -> str:
    if len(value) < _LONG:  # It must stand alone: a PIN of 12 must not blank part of 12.50.
        return rf"(?<!\w)(?<!\d[.,]){re.escape(value)}(?![.,]?\w)"
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 -]{6,48}[A-Za-z0-9]", value):  # An IBAN is typed in groups.
        return f"(?i:{_GAP.join(re.sub('[ -]', '', value))})"
    if _LONG <= len(bare := re.sub(_MARK, "", value)) <= 100:
        return f"{re.escape(value)}|" + f"{_MARK}{{0,6}}".join(map(re.escape, bare))
    return re.escape(value)
