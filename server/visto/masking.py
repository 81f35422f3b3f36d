"""Hides what looks like a credential from the team and from logs."""

import re
from collections.abc import Container, Iterable, Iterator
from urllib.parse import quote, quote_plus

from visto.protocol import Json

HIDDEN = "Hidden"

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAME = re.compile(
    r"pass(word|wort|wd|phrase|code)|secret(?!ar)|credential|contrase|kennwort|motdepasse"
    r"|(api|access|private|secret|auth|signing|encryption|license|licence|ssh)_?key"
    r"|^x_(.*_)?key$|token(s?$|_)|(^|_)(pwd|pass|pin|otp|cvv|cvc|jwt|auth|authorization|bearer|cookie|mot_de_passe)$"
)
_VALUE = re.compile(
    r"""
      (?i:\bbearer\s+)(?=[\w.~+/=-]*[\d_.-][\w~+/=-]|[\w.~+/=-]{16})[\w.~+/=-]{5,}(?<!\.)
    | \bBasic\s+(?=[A-Za-z]*[\d+/=]|[A-Za-z]{20})[A-Za-z0-9+/]{12,}={0,2}
    | \beyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*
    | \b(?:[sr]k_(?:live|test)_|sk-|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|shpat_|visto_)[\w-]{8,}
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
    ( (?:\b|(?<=_))(?:pass(?:word|wort|phrase)|kennwort|contrase[ñn]a|clave|mot\ de\ passe
                    |api[\ _-]?key|secret|token|pin)
      ["']? (?: \s*[:=]\s* | \s+(?:(?:is|es|ist|lautet|est|è|to):?\s+)?(?=\S*[\d_@#$%&*+]) ) )
    \S+?(?=[.,;]?(?:\s|$))
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_credential(name: str, value: Json = None) -> bool:
    snake = "_".join(_WORDS.findall(name)).lower()
    return bool(_NAME.search(snake) or (isinstance(value, str) and _VALUE.fullmatch(value)))


def mask(data: Json, known: Iterable[str] = (), names: Container[str] = ()) -> Json:
    """A copy that hides credentials, by field name or by looks, as well as `known` values and `names`."""
    known = tuple(known)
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
    spellings = {form for value in known for form in (value, quote(value, safe=""), quote_plus(value))}
    for value in sorted(filter(None, spellings), key=len, reverse=True):
        # A short secret is hidden only where it stands alone: a PIN of 12 must not blank part of 12.50.
        pattern = re.escape(value) if len(value) >= 8 else rf"(?<!\w)(?<!\d[.,]){re.escape(value)}(?![.,]?\w)"
        text = re.sub(pattern, HIDDEN, text)
    return _TOLD.sub(rf"\1{HIDDEN}", _VALUE.sub(HIDDEN, text))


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
