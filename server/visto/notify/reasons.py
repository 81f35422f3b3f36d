"""Why a delivery failed, in words."""

import re
import socket
import ssl
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from visto.db.tables.deliveries import Cause
from visto.i18n import N_

NO_SUCH_HOST = N_("Its name was not found. Check the address.")
NOTHING_LISTENS = N_("Nothing answers at that address and port.")
UNTRUSTED = N_("Its certificate is not trusted.")
NO_ENCRYPTION = N_("No encrypted connection could be agreed on.")
NO_CONNECTION = N_("The connection could not be made, or was lost.")

CAUSES = {
    Cause.UNREACHABLE: N_("The server could not be reached."),
    Cause.TIMED_OUT: N_("The server did not answer in time."),
    Cause.REFUSED: N_("The server refused it."),
    Cause.UNCONFIGURED: N_("Its destination is no longer in the configuration."),
    Cause.DISABLED: N_("The webhook is disabled. Trying again turns it on."),
    Cause.INTERNAL: N_("Visto could not write it. The server’s log says why."),
}

_OF_NETWORK: dict[type[BaseException], str] = {
    socket.gaierror: NO_SUCH_HOST,
    ConnectionRefusedError: NOTHING_LISTENS,
    ssl.SSLCertVerificationError: UNTRUSTED,
    ssl.SSLError: NO_ENCRYPTION,
}
# By Slack's word, an HTTP status or a mail server's code. The first that matches counts.
_OF_DETAIL = {
    r"(HTTP \d+ )?(invalid_auth|not_authed|account_inactive|\w*token\w*)$": N_(
        "Slack does not accept the token."
    ),
    r"missing_scope$": N_("The Slack app lacks a scope that it needs."),
    r"(HTTP \d+ )?(not_in_channel|channel_not_found)$": N_(
        "The channel does not exist, or the app is not in it."
    ),
    r"(HTTP \d+ )?(channel_)?is_archived$": N_("The channel is archived."),
    r"HTTP 429|rate_?limited$": N_("It asks for fewer messages at a time."),
    r"HTTP 3": N_("It points to another address, which Visto does not follow."),
    r"HTTP 40[13]": N_("It does not allow Visto to send this."),
    r"HTTP 4(04|10)": N_("It does not know this address."),
    r"HTTP 5|(internal|fatal)_error$|service_unavailable$": N_("It has a fault of its own."),
    r"53[045] ": N_("It does not accept Visto’s user name or password."),
}


class Failure(Protocol):
    @property
    def cause(self) -> Cause: ...
    @property
    def detail(self) -> str | None: ...


class Explanation(NamedTuple):
    sentences: list[str]
    """To be translated."""
    quote: str | None
    """What the server or the system said."""


def of_network(error: BaseException) -> str:
    """The `detail` for a server that could not be reached."""
    chain = [*_chain(error)]
    for kind, sentence in _OF_NETWORK.items():
        for found in (one for one in chain if isinstance(one, kind)):
            if isinstance(found, ssl.SSLCertVerificationError):
                return f"{sentence} {found.reason}: {found.verify_message}"
            return sentence
    return NO_CONNECTION


def explain(failure: Failure) -> Explanation:
    first, detail = CAUSES[failure.cause], failure.detail or ""
    for sentence in (*_OF_NETWORK.values(), NO_CONNECTION):
        if detail.startswith(sentence):
            return Explanation([first, sentence], detail.removeprefix(sentence).strip() or None)
    if re.fullmatch(r"\w+(Error|Exception)", detail):
        return Explanation([first], None)
    more = [sentence for pattern, sentence in _OF_DETAIL.items() if re.match(pattern, detail)]
    return Explanation([first, *more[:1]], detail or None)


def in_english(failure: Failure) -> str:
    sentences, quote = explain(failure)
    text = " ".join(sentences).removesuffix(".")
    return f"{text} ({quote})" if quote else text


def _chain(error: BaseException | None, depth: int = 10) -> Iterator[BaseException]:
    """Each library wraps the error of the one below it."""
    if error and depth:
        yield error
        inner = (
            error.exceptions
            if isinstance(error, BaseExceptionGroup)
            else [error.__cause__ or error.__context__]
        )
        for one in inner:
            yield from _chain(one, depth - 1)
