"""The wordings of what visitors do in a conversation, as lists in the catalogs.

In these lists, `*` stands for any ending and `…` for up to five words.
"""

from visto.i18n import N_

# Translators: A clear yes to "shall I send this?". Here and below, * is any ending and … up to five words.
YES = N_(
    "yes, yeah, yep, yup, yea, sure, of course, correct, that's right, thats right, exactly, looks good, "
    "all good, absolutely"
)
# Translators: Ways to say that a form is to be sent, or a request is confirmed.
SENDING = N_("confirm*, send, submit, go ahead, go on, go for it, do it, please do, proceed")
# Translators: Words that may be a yes, and may only show that the visitor has read something.
OKAY = N_(
    "ok, okay, okey, k, fine, alright, all right, right, good, great, perfect, cool, got it, i see, "
    "understood"
)
# Translators: A plain no.
NO = N_("no, nope, nah, not now, not yet, no way, rather not, better not")
# Translators: Ways to give up what one has begun, or to take a request back.
GIVING_UP = N_(
    "never mind, nevermind, nvm, forget it, forget that, forget the, forget about, leave it, drop it, "
    "skip it, scrap that, scratch that, changed my mind, change of mind, second thoughts, don't bother, "
    "dont bother, no need, doesn't matter, doesnt matter, keep it, keep them, keep the, keep my, i'll keep, "
    "ill keep, not anymore, maybe later, another time, ignore that, ignore it, disregard, abort, start over, "
    "found it, i'll stay, ill stay, think about it, by mistake, by accident"
)
# Translators: Ways to ask for a request back from the team.
WITHDRAWING = N_(
    "withdraw*, retract*, revok*, undo, take … request back, take back, take it back, take that back, "
    "call … off"
)
# Translators: What visitors call a request or a form.
REQUESTS = N_("request, requests, claim, application, ticket, case, form")
# Translators: Ways to ask where something stands.
ASKING_AFTER = N_(
    "news, update, updates, status, progress, what about, how about, happening, happened, going on, "
    "gone through, go through, went through, approved, accepted, processed, done, sorted, yet, heard, "
    "any word, where is, where's, wheres, still, pending, waiting, how is, how's, hows, confirmed, "
    "did you get, received, when will, hear back, until i hear, get an answer"
)
# Translators: Ways to ask where something stands that need no subject.
ANY_NEWS = N_(
    "news, any update, any updates, any progress, any word, gone through, go through, approved, done yet, "
    "hear back, until i hear, get an answer"
)
# Translators: Words which show that a visitor wants one more, and does not mean the one before.
ANOTHER = N_("another, second, one more, also, too, as well, new, other")
# Translators: Words that go with a value which is given or corrected, as in "sorry, I meant 48213".
CORRECTING = N_(
    "sorry, oops, whoops, actually, wait, hang on, mean, meant, make it, make that, rather, instead, wrong, "
    "typo, mistake, my bad, correction, change, should be, no, not"
)
# Translators: Words that add nothing to a short reply.
FILLERS = N_(
    "oh, ah, um, hm, well, then, now, only, really, pls, plz, its, thats, id, ill, btw, though, maybe, "
    "think, here, all, one, anymore, longer, after, asking, looking, going, make, said, lol, anyway, u, ur, "
    "ask, got, ive, wanted"
)
# Translators: Ways to ask for a moment.
WAITING = N_(
    "one moment, a moment, one sec, a sec, a second, a minute, hold on, hang on, let me check, let me look, "
    "let me find, brb, wait"
)
# Translators: Ways to say that one does not have what a form asks for.
LACKING = N_(
    "don't have, dont have, do not have, don't know, dont know, do not know, can't find, cant find, "
    "cannot find, do i find, can i find, forgot, don't remember, dont remember, no idea"
)
# Translators: Ways to tell of something that one has done already, which is no wish to do it.
TELLING = N_(
    "i returned, i have returned, i've returned, ive returned, i sent, i have sent, i've sent, i cancelled, "
    "i have cancelled, i've cancelled, i asked, i was refunded, already"
)
# Translators: A bare call for help.
HELP = N_(
    "help, menu, options, what can you do, what can i ask, a question, a problem, an issue, who are you, "
    "are you a bot"
)
# Translators: Ways to ask whether anybody is reading.
ANYONE_THERE = N_(
    "anyone, anybody, someone there, somebody there, you there, still there, still waiting, nobody, no one, "
    "no answer, no reply, will it take, will this take, will they, will someone, to wait"
)
# Translators: How a short follow-up begins, as in "and to Portugal?".
FOLLOWING_UP = N_("and, what about, how about, or, also, even")
# Translators: Words that join two requests in one message.
JOINS = N_("and also, and, also, plus, btw, by the way, but")
# Translators: Words that take back a yes, as in "yes, but".
RESERVATIONS = N_("but, if, unless, first, before")
# Translators: Words that a question opens with.
QUESTIONS = N_(
    "what, whats, where, wheres, when, why, which, who, how, is, are, do, does, did, can, could, will, "
    "would, has, should"
)
# Translators: What shows that a visitor wants to know something, and does not ask for it to be done.
ENQUIRING = N_(
    "how much, how long, how many, how often, how do, how does, how can, how would, how to, what if, "
    "what happens, if i, in case, policy, conditions, terms, wondering, curious, want to know, like to know, "
    "when do, when does, when is, when can, why, is it free, have to pay, hypothetically, thinking about, "
    "thinking of, considering, tell me about, information, info, explain, question about, question on"
)
# Translators: What makes a question a wish, as in "could you refund it?".
WISHING = N_(
    "can i, could i, can you, could you, can u, would you, will you, may i, please, pls, i want, i'd like, "
    "id like, would like, i need, possible to"
)
# Translators: Ways to say that something is not to be done. Keep the X: it stands for the action.
NEGATIONS = N_(
    "not X, no X, don't X, dont X, never X, didn't X, didnt X, without X, instead of X, rather than X"
)
# Translators: Ways to say that one has had enough of something.
NO_LONGER = N_(
    "no longer want, no longer need, no longer wish, want … anymore, want … any more, need … anymore, "
    "need … any more, no more, rid of, opt out, done with, had enough"
)

# Translators: Words before a number which show it to be an amount, as in "a refund of 14.50".
BEFORE_AMOUNT = N_("of, me, the, back, was, cost, paid, charged")
# Translators: The same after a number, as in "I want 10 back".
AFTER_AMOUNT = N_("back, refund*, please, would")

# Translators: Words for ending something, such as a subscription or an order.
ENDING = N_(
    "cancel*, unsubscrib*, stop, end, terminat*, quit, close, delet*, discontinu*, take me off, remove me"
)
# Translators: Those of them that can only be about a subscription.
UNSUBSCRIBING = N_("unsubscrib*")
# Translators: Words for getting money back.
REFUNDING = N_(
    "refund*, reimburs*, money back, pay … back, eur … back, euros back, euro back, compensat*, "
    "give me … back, credit me, owe me, repay*"
)
# Translators: Words for sending goods back.
RETURNING = N_(
    "return*, send* … back, ship … back, post … back, give it back, take … back to you, sent back, "
    "going back, go back to you"
)
KINDS = (REFUNDING, RETURNING, ENDING)
"""Kinds of action that have more names than a title can hold. The earlier gets a phrase that two share."""
