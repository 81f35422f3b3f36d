"""What visitors say, as lists in the catalogs, so that a further language needs no code.

Each language has its own lists, of any length. Case and accents do not count.
"""

from functools import cache

from visto.i18n import N_, words
from visto.i18n.spelling import folded_words

# Translators: Greetings. Like every list here: as many phrases as your language needs, between commas.
GREETINGS = N_(
    "hello, hi, hey, hiya, helo, howdy, greetings, hello there, hi there, hey there, good morning, "
    "good afternoon, good evening, good day, how are you, how are you doing, morning, afternoon, evening, yo"
)
# Translators: Ways to say thank you.
THANKS = N_("thanks, thank you, thankyou, thank u, thx, thanx, ty, cheers, many thanks, much appreciated")
# Translators: Ways to end a conversation.
GOODBYES = N_(
    "bye, goodbye, good bye, see you, see you later, good night, take care, have a nice day, "
    "have a good day, that's all, thats all, that is all, no thanks, no thank you, nothing else"
)
# Translators: Words that go with a greeting or with thanks and add nothing.
PLEASANTRIES = N_(
    "ok, okay, great, perfect, good, cool, alright, got it, very much, so much, a lot, again, and, everyone, "
    "all, team, for your help, for the help, for everything, for now, please"
)
# Translators: What a visitor calls a human on the team.
PEOPLE = N_(
    "person, human, human being, agent, operator, representative, advisor, someone, somebody, staff, "
    "employee, manager, supervisor, customer service, customer support, support, team, somone, sombody, "
    "real person, actual person, colleague"
)
# Translators: Ways to ask for a human within a sentence. Keep the X: it stands for what visitors call one.
ASKING = N_(
    "talk to X, talk with X, speak to X, speak with X, chat to X, chat with X, contact X, reach X, "
    "connect me X, transfer me X, put me through X, pass me X, in touch with X, get me X, speek to X"
)
# Translators: The other words of a bare request for a human, as in "I need a real person now, please".
WISHES = N_(
    "i, i'd, want, need, would, like, can, could, get, give, have, me, a, an, the, real, live, actual, "
    "please, pls, plz, now, just"
)
# Translators: Words which show that a sentence about talking to a human does not ask for one.
REFUSALS = N_(
    "don't want, dont want, do not want, don't need, dont need, do not need, no need, rather not, without"
)
# Translators: What shows that a sentence about reaching the team asks when that can be done.
OPENING_HOURS = N_(
    "when can, when could, when are, when is, when do, what time, what times, what hours, which days, "
    "opening hours"
)
# Translators: Articles, pronouns, auxiliary verbs and the like, which say little about a question's topic.
COMMON_WORDS = N_(
    "a, an, the, i, me, my, we, us, our, you, your, it, its, this, that, these, those, they, them, there, "
    "is, am, are, was, were, be, been, do, does, did, have, has, had, can, could, will, would, should, may, "
    "s, m, d, t, ll, ve, re, im, to, of, in, on, at, for, from, with, by, about, as, and, or, but, if, so, "
    "what, which, how, any, some, just, please, want, need, like, get, know, tell, hello, hi, thanks"
)
# Translators: What visitors call an order or its number, as in "order 48213". Single words, and plurals.
ORDERS = N_("order, orders, purchase, parcel, package")
# Translators: The same for a subscription.
SUBSCRIPTIONS = N_("subscription, subscriptions, membership")
# Translators: The same for an invoice.
INVOICES = N_("invoice, invoices, bill")
# Translators: The same for a booking.
BOOKINGS = N_("booking, bookings, reservation")
# Translators: Single words that money follows even without its currency, as in "refund 12.50".
MONEY_WORDS = N_("amount, refund, reimburse")
# Translators: Single words for "number", as in "order no. 48213".
NUMBER_WORDS = N_("number, numbers, no, nr, num, id, ids, ref, reference")
# Translators: Single words that stand between a thing and its number, as in "my order number is 48213".
LINKING_WORDS = N_("is, was, are, s, it, the")
# Translators: Single words that ask about a record by its number alone, as in "refund 48213".
REQUEST_WORDS = N_("refund, return, cancel, track, where")


@cache
def phrases(listed: str, language: str) -> frozenset[str]:
    """One of the lists above in a language, each phrase as its folded words."""
    found = (" ".join(folded_words(phrase)) for phrase in words(language).gettext(listed).split(","))
    return frozenset(filter(None, found))
