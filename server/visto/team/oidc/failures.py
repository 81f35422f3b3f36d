"""Why signing in through the provider failed: a sentence for the member, and a cause for the operator."""

from visto.i18n import N_, Words

CANCELLED = N_("The sign-in was cancelled, or your company’s account has no access to Visto.")
EXPIRED = N_("This took too long, or was begun in another browser. Try again.")
TOO_MANY = N_("Too many tries. Wait 15 minutes, then try again.")
UNREACHABLE = N_("Your company’s sign-in service could not be reached. Try again in a moment.")
REFUSED = N_("Your company’s sign-in service refused ({code}). If that happens again, tell an admin.")
MISCONFIGURED = N_("Company sign-in is not set up correctly. An admin finds the cause in the server’s log.")
NO_EMAIL = N_(
    "Your company’s sign-in service did not give your email address. An admin has to allow that there."
)
UNVERIFIED = N_(
    "Your company’s sign-in service has not verified {email}. Verify the address there, or tell an admin."
)
NO_MEMBER = N_("{email} is not on the team. Use another account, or ask an admin for an invitation.")


class Failure(Exception):
    def __init__(self, sentence: str, cause: str, **values: str) -> None:
        super().__init__(cause)
        self.sentence, self.cause, self._values = sentence, cause, values

    @property
    def is_about_the_account(self) -> bool:
        return self.sentence in (NO_EMAIL, UNVERIFIED, NO_MEMBER)

    def say(self, words: Words) -> str:
        return words.gettext(self.sentence, **self._values)
