"""Why something that was asked for is not done, in sentences that reach each reader in their language."""

from collections.abc import Callable, Mapping

from visto.errors import Problem
from visto.i18n import N_, Words, words

Sentence = Callable[[Words], str]


class Refusal(Problem):
    sentence: str

    def __init__(self) -> None:
        super().__init__(self.say(words("en")))

    def say(self, words: Words) -> str:
        return words.gettext(self.sentence)


class Unfit(Exception):
    """One value that does not fit its param."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence


class Invalid(Refusal):
    """Data that does not fit an action's params."""

    def __init__(self, fields: Mapping[str, Sentence]) -> None:
        self.sentences = fields
        super().__init__()

    def fields(self, words: Words) -> dict[str, str]:
        return {name: sentence(words) for name, sentence in self.sentences.items()}

    def say(self, words: Words) -> str:
        return " ".join(f"{name}: {sentence}" for name, sentence in self.fields(words).items())


class NoSuchAction(Refusal):
    status, code = 404, "not_found"
    sentence = N_("That is not something I can do here.")


class NotVerified(Refusal):
    code = "not_allowed"
    sentence = N_("Please sign in to your account first, then ask again.")


class NotProved(NotVerified):
    """Only an address is missing, which a guest can prove if the agent has `guests`."""


class NotPermitted(Refusal):
    """A missing record and a stranger's record read the same, so that nobody can probe which exist."""

    code = "not_allowed"
    sentence = N_("That is not possible with these details. Please check them and try again.")

    def __init__(self, otherwise: Sentence | None = None, *, is_about_the_record: bool = False) -> None:
        self.otherwise, self.is_about_the_record = otherwise, is_about_the_record
        super().__init__()

    def say(self, words: Words) -> str:
        return self.otherwise(words) if self.otherwise else super().say(words)


class Unclear(NotPermitted):
    """The read gave no record, but the record may exist: the target may only have throttled the call."""


class Declined(NotPermitted):
    """The target refused. This carries what the action's `refusal` picked from the reply."""

    def __init__(self, reason: Sentence) -> None:
        self._reason = reason
        super().__init__()

    def say(self, words: Words) -> str:
        return f"{super().say(words)}\n{words.gettext('Reason: {reason}', reason=self._reason(words))}"


class Unreadable(Refusal):
    status, code = 503, "unavailable"
    sentence = N_("I could not look that up just now, so nothing was done. Please try again in a moment.")


class OtherCurrency(Refusal):
    sentence = N_("This record is in another currency than the request. File a new request for it.")


class NotAccepting(Refusal):
    status, code = 409, "not_allowed"
    sentence = N_("The team is not taking new requests at the moment, so nothing was passed on.")


class Temporary(Refusal):
    status, code = 409, "not_allowed"
    sentence = N_(
        "This needs the team’s approval, which a temporary chat cannot get. Please use a regular chat."
    )


class TooManyPending(Refusal):
    status, code = 409, "too_many_pending"
    sentence = N_(
        "Three requests are already waiting for the team. Please wait for an answer, or withdraw one."
    )
