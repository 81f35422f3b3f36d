"""The words by which a claim is recognised, as lists in the catalogs: a further language needs no code."""

from visto.i18n import N_

# Translators: Verbs and nouns of paying money back. Like every list here: as many phrases as your language
# needs, between commas. Accents count, an apostrophe is a space, and * stands for any letters.
REFUNDS = N_(
    "refund*, reimburs*, credited, repaid, repay*, paid back, money, funds, chargeback, reversed, compensat*"
)
# Translators: Verbs and nouns of ending something, or of taking it back.
CANCELLATIONS = N_("cancel*, terminat*, unsubscrib*, stopped, ended, voided, withdr*, revoked, called off")
# Translators: Verbs and nouns of sending goods back, or of exchanging them.
RETURNS = N_("return, returns, returned, exchang*")
# Translators: Other verbs that say that something of the customer's was changed.
CHANGES = N_(
    "chang*, updat*, modif*, edited, amended, adjust*, corrected, fixed, switched, moved, rescheduled, "
    "postponed, booked, rebooked, reserved, added, appl*, removed, deleted, erased, closed, paused, "
    "suspended, frozen, froze, blocked, unblocked, locked, unlocked, reset, *activat*, enabled, disabled, "
    "*graded, renewed, extended, waived, replaced, restored, redirected, rerouted, merged, swapped, "
    "reordered, resent, reshipped, turned off, on hold"
)
# Translators: Verbs that say that a request is finished, whatever it was for.
FINISHING = N_(
    "process*, complet*, done, finali*, finished, executed, carried out, fulfilled, handled, resolved, "
    "settled, sorted, taken care, took care, dealt with, through, success, successful, succeeded, "
    "effective, actioned"
)
# Translators: Verbs of approving.
APPROVING = N_(
    "approv*, authori*, granted, accepted, signed off, agreed, cleared, greenlit, okayed, green light, go "
    "ahead"
)
# Translators: Verbs that are a claim only with the right noun: "sent your refund", but not "sent your
# request".
SENDING = N_(
    "issu*, sent, send, shipped, dispatched, delivered, emailed, mailed, created, generated, made, placed, "
    "ordered, initiated, triggered, arranged, scheduled, set up, confirmed, paid, transferred, released, "
    "posted, given, gave, saved, booked in, on its way, on the way, on their way"
)
# Translators: Verbs of what an assistant may do without a request.
HARMLESS = N_(
    "ask*, request*, submit*, forward*, passed, filed, escalat*, rais*, logged, record*, regist*, receiv*, "
    "not*, check*, look*, search*, review*, verif*, tried, want*, need*, mention*, explain*, list*, "
    "includ*, attach*, link*, shar*, prepar*, open*, start*, locat*, pull*, flag*, contact*, inform*, "
    "alert*, us*, miss*, assum*, realiz*, declin*, reject*, expir*, fail*, enter*, fill*, provid*, "
    "identif*, retriev*, describ*, summar*, draft*, queue*, relay*, hand*, reach*"
)
# Translators: The forms that follow "has been" or "is".
PARTICIPLES = N_(
    "*ed, sent, resent, paid back, paid, repaid, made, set up, reset, done, given, gave, frozen, froze, "
    "withdrawn, withdrew, greenlit, complete, through, success, successful, effective, taken care, took "
    "care, dealt with, carried out, signed off, called off, turned off, booked in, on hold, on its way, on "
    "the way, on their way, green light, go ahead"
)
# Translators: Forms that tell of the past with no helping verb, such as Spanish "cancelé".
PAST_TENSE = N_("withdrew, froze, succeeded")
# Translators: What makes a claim of the verb after it, whatever its form.
JUST_DID = N_("i did, we did, was able to, been able to, were able to, managed to")
# Translators: Helping verbs, or subjects, with which the assistant tells what it did.
I_HAVE = N_("i, i ve, i have, i had")
# Translators: The same for what others did, or what happened.
HAS_BEEN = N_(
    "has, have, ve, s been, was, were, got, we, team, colleague, manager, went, you have been, you ve been"
)
# Translators: Helping verbs of a present state, which may also state a rule: "refunds are sent by transfer".
IS = N_("is, are, s, re")
# Translators: Helping verbs of what is yet to happen, or what the customer did.
WILL_BE = N_(
    "be, being, get, gets, getting, will, ll, can, could, would, should, must, to have, will have, ll have, "
    "would have, should have, may have, might have, could have, can have, you, you have, you ve"
)
# Translators: What may stand between a helping verb and its verb. A lone * allows any word.
FILLERS = N_(
    "been, now, just, already, also, all, both, then, since, indeed, *ly, gone, given, the, it, that, this"
)
# Translators: What may follow the verb in a headline, such as "Refund issued for order 48213".
FOLLOWERS = N_("for, to, as, on, your, it, and, *ly, today, now, out, of, by")
# Translators: Words after which a participle is a noun or an adjective.
ARTICLES = N_("the, a, an, any, your, our")
# Translators: After these, the clause asserts nothing: negations, wishes, hearsay, and talk of things in
# general.
DOUBTS = N_(
    "not, t, no, never, nothing, none, neither, nor, cannot, unable, without, yet to, whether, want*, like, "
    "wish, hope*, need*, sorry, glad that s, glad it s, you say, you said, you mention*, you wrote, you "
    "told, you think, understand, item* that, order* that, product* that, anything that, which, so that, "
    "our terms, our prices, our policy, unclear, unsure, maybe, perhaps"
)
# Translators: Words that begin a condition.
CONDITIONS = N_(
    "if, once, when, whenever, after, before, until, till, unless, as soon as, provided, in case, pending"
)
# Translators: Words that make a rule of a present state.
HABITS = N_(
    "usually, normally, typically, generally, always, often, only, within, automatically, original, each, "
    "every"
)
# Translators: Words that show that a present state is this customer's, and no rule.
THIS_CASE = N_(
    "your, you, it, that, this, everything, all, now, already, hereby, is complete*, is done, is approved, "
    "is confirmed, is through, is cancel*, on its way, on the way"
)
# Translators: Words that place a clause well before this chat. M stands for a month's name, and N for a day's
# number.
EARLIER = N_(
    "in M, on N M, on M N, on the N of M, last week, last month, last year, days ago, weeks ago, month* "
    "ago, year* ago"
)
# Translators: Words that end one clause and begin another. The first is your word for "and".
BREAKS = N_(
    "and, but, because, after checking, after reviewing, however, although, though, as per your request, "
    "per your request, at your request, following your request, no problem, no worries, don t worry"
)
# Translators: The word that begins reported speech.
THAT = N_("that")
# Translators: Words with which a question begins.
ASKING = N_(
    "do, does, did, has, have you, was, were, is, are, would, should, shall, can, could, may, which, what, "
    "when, why, how"
)
# Translators: What a request is called, as against the thing that it asks for.
REQUESTS = N_("request, requests, application, claim, case, ticket, enquiry, inquiry")
# Translators: Words that show that a clause is about passing a request on, or about the chat itself.
PASSED_ON = N_(
    "to the team, to our team, to a colleague, to our * team, to the * team, for approval, for review, for "
    "the team, form, button, link, below, above, message, conversation, chat, answer, queue"
)
# Translators: What else a shop may give to a customer, or change for them.
THINGS = N_(
    "replacement*, voucher*, coupon*, discount*, store credit, a credit, gift card, label, pickup, "
    "collection, change, changes, address, password, account, plan, subscription, membership, booking, "
    "reservation, appointment, email, fee, upgrade, new one"
)
# Translators: Nouns of what happens in a shop without any request: "your order has been processed".
ORDINARY = N_(
    "order, orders, parcel*, package*, item*, product*, purchase*, payment*, delivery, shipping, shipment, "
    "search, check, customer*, status"
)
# Translators: Whole clauses that say that it is done.
SAYS_DONE = N_(
    "done, all done, all set, you re all set, you are all set, consider it *ed, consider it done, consider "
    "your * *ed, it worked, that worked"
)
# Translators: Other ways to say that money has been paid back.
SAYS_REFUNDED = N_(
    "ve put * refund through, have put * refund through, hereby confirm * refund, is back on your, is back "
    "in your, is now back, is already back, are back in your, are back on your, now back on your, now back "
    "in your, have your money back, sent * back to your, sent * * back to your, put * back on your, put * * "
    "back on your, gone back to your, went back to your, on its way back"
)
# Translators: Other ways to say that something has been cancelled.
SAYS_CANCELLED = N_(
    "hereby cancel, hereby confirm * cancellation, won t be charged again, will not be charged again, won t "
    "be billed again, will not be billed again, will no longer be charged, will no longer be billed, "
    "subscription is no longer active, membership is no longer active, plan is no longer active, no longer "
    "subscribed"
)
# Translators: Other ways to say that something of the customer's has been changed.
SAYS_CHANGED = N_("address is now, plan is now, email is now, date is now, your new address is")
