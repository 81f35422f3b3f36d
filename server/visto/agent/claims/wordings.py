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
    "settled, sorted, taken care, took care, dealt with, through, success, successful, succeeded, effective, "
    "actioned"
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
    "posted, given, gave, saved, booked in, on its way, on the way, on their way, opened, started, in your "
    "inbox, registered"
)
# Translators: Verbs of what an assistant may do without a request.
HARMLESS = N_(
    "ask*, request*, submit*, forward*, passed, filed, escalat*, rais*, logged, record*, regist*, receiv*, "
    "not*, check*, look*, search*, review*, verif*, tried, want*, need*, mention*, explain*, list*, attach*, "
    "link*, shar*, prepar*, open*, start*, locat*, pull*, flag*, contact*, inform*, alert*, miss*, assum*, "
    "realiz*, declin*, reject*, expir*, fail*, enter*, fill*, provid*, identif*, retriev*, describ*, "
    "summar*, draft*, queue*, relay*, reach*, used, use, hand, handed, pass, find, see, read, got, access*, "
    "confirm*, understand, learn*, gather*, compar*, calculat*, work*, examin*, investigat*, track*, trac*, "
    "spot*, match*, discover*, view*, scann*, brows*, consult*, answer*, replied, respond*, suggest*, "
    "recommend*, outlin*, highlight*, quot*, stat*, clarif*, translat*, help*, apologi*, appreciat*, "
    "wonder*, hop*, thank*, confus*, mix*, misinterpret*, misquot*, mistyp*, overlook*, imagin*, guess*, "
    "expect*, intend*, limited, encounter*, experienc*, exhaust*, narrow*, document*, report*, refer*, "
    "remind*, chas*, follow*, messag*, ping*, nudg*, loop*, realis*, determin*, enjoy*, lov*, lik*, refus*, "
    "denied, double, selected, picked, shortlisted, filtered, put together, *check*, jotted, captur*, "
    "inspect*, studied, research*, fetch*, load*, count*, convert*, estimat*, observ*, acknowledg*, "
    "discuss*, consider*, cover*, show*, display*, point*, typed, repeat*, rephras*, advis*, warn*, urg*, "
    "insist*, suspect*, believ*, figur*, enquir*, inquir*, queried"
)
# Translators: What happens to an order, or is true of a product, without any request. Also the things to
# which almost anything may happen, such as a parcel.
STATES = N_(
    "parcel*, package*, payment*, shipped, dispatched, delivered, sent, placed, made, confirmed, created, "
    "ordered, paid, charged, billed, debited, packed, picked, collected, scanned, delayed, held, lost, "
    "damaged, broken, left, arrived, signed, marked, inspected, covered, protected, stored, encrypted, "
    "designed, built, tested, sold, bought, purchased, discontinued, affected, caused, disappointed, "
    "connected, scheduled, expected, estimated, printed, assigned, attempted, emailed, invoiced, on its way, "
    "on the way, on their way, loaded, sorted, processed, restocked, returned to sender, returned to the "
    "sender"
)
# Translators: Words that make mere talk of a verb that no list has: "taken a look", "made a mistake".
TALK = N_(
    "look, note, notes, mistake, error, question*, check, search, guide, summary, overview, steps, "
    "instructions, options, information, info, team, colleague*, human, person, someone, staff, feedback, "
    "concern*, complaint, wrong, confusion, everything i, all i, my best, policy, article*, results, by the, "
    "by your, together, ideas, suggestions, a list, limit, tracking, history, order number, incorrect*, "
    "earlier message, in stock, situation, problem, issue, photo*, attention, attempt, answer, impression"
)
# Translators: The forms that follow "has been" or "is".
PARTICIPLES = N_(
    "*ed, sent, resent, paid back, paid, repaid, made, set up, reset, done, given, gave, frozen, froze, "
    "withdrawn, withdrew, greenlit, complete, through, success, successful, effective, taken care, took "
    "care, dealt with, carried out, signed off, called off, turned off, booked in, on hold, on its way, on "
    "the way, on their way, green light, go ahead, put, took, taken, set, cut, split, brought, written, "
    "wrote, thrown, threw, held, undone, undid, redone, rebuilt, in your inbox, price matched, fast tracked, "
    "returned to sender, returned to the sender"
)
# Translators: Forms that tell of the past with no helping verb, such as Spanish "cancelé".
PAST_TENSE = N_("withdrew, froze, succeeded")
# Translators: Those of them that mean "I".
MY_PAST = N_("withdrew")
# Translators: What makes a claim of the verb after it, whatever its form.
JUST_DID = N_("we did, team managed to, team was able to, has been able to, has managed to")
# Translators: The same where the assistant speaks of itself.
I_DID = N_(
    "i did, i was able to, i was * able to, i ve been able to, i have been able to, i managed to, i ve "
    "managed to, i have managed to, we managed to, we ve managed to, we were able to, we ve been able to"
)
# Translators: Helping verbs, or subjects, with which the assistant tells what it did.
I_HAVE = N_("i, i ve, i have, i had, i went")
# Translators: Words that show that the shop did it.
WE = N_("we")
# Translators: The same for what others did, or what happened.
HAS_BEEN = N_(
    "has, have, ve, s been, was, were, got, we, team, colleague, manager, went, you have been, you ve been"
)
# Translators: Helping verbs of a present state, which may also state a rule: "refunds are sent by transfer".
IS = N_("is, are, s, re")
# Translators: Words that show that a verb was done to something: "has been", "is now".
WAS_DONE = N_("been, was, were, is now, are now, s now, re now")
# Translators: Helping verbs of what is yet to happen, or what the customer did.
WILL_BE = N_(
    "be, being, get, gets, getting, will, ll, can, could, would, should, must, to have, will have, ll have, "
    "would have, should have, may have, might have, could have, can have, you, you have, you ve, i ve been, "
    "i have been"
)
# Translators: What may stand between a helping verb and its verb. A lone * allows any word.
FILLERS = N_(
    "been, now, just, already, also, all, both, then, since, indeed, *ly, gone, given, the, it, that, this, "
    "actually, in fact, price, re, fast, auto"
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
    "told, you think, understand, item* that, order* that, product* that, anything that, which, so that, our "
    "terms, our prices, our policy, unclear, unsure, maybe, perhaps, return window, return period, "
    "cancellation period"
)
# Translators: Words that begin a condition.
CONDITIONS = N_(
    "if, once, when, whenever, after, before, until, till, unless, as soon as, provided, in case, pending"
)
# Translators: Offers of more help, whose "if" is no condition of what was said before.
OFFERS = N_(
    "let me know, let us know, tell me, get in touch, reach out, write to us, feel free, just ask, whenever "
    "you like, whenever you want, when you re ready, if you have any, if you need, if there s anything"
)
# Translators: Words that make a rule of a present state.
HABITS = N_(
    "usually, normally, typically, generally, always, often, only, within, automatically, original, each, "
    "every"
)
# Translators: Words that show that a present state is this customer's, and no rule.
THIS_CASE = N_(
    "your, you, it, that, this, everything, all, now, already, hereby, is complete*, is done, is approved, "
    "is confirmed, is through, is cancel*, on its way, on the way, is authori*, is booked, is sorted"
)
# Translators: Words for the customer, or for what is theirs.
YOURS = N_("your, you")
# Translators: Words that place a clause well before this chat. M stands for a month's name, and N for a day's
# number.
EARLIER = N_(
    "in M, on N M, on M N, on the N of M, last week, last month, last year, days ago, weeks ago, month* ago, "
    "year* ago, in 201*, in 202*"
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
    "the team, form, button, link, below, above, message, conversation, chat, answer, queue, to a "
    "specialist, to the * department, in touch with"
)
# Translators: What else a shop may give to a customer, or change for them.
THINGS = N_(
    "replacement*, voucher*, coupon*, discount*, store credit, a credit, gift card, label, pickup, "
    "collection, change, changes, address, password, account, plan, subscription, membership, booking, "
    "reservation, appointment, email, fee, upgrade, new one, new pair, new unit, new item, new size, fresh "
    "one, fresh pair, swap, goodwill, missing item*, missing part*, fees, charge, points, promo code"
)
# Translators: Parts of an order, and other signs that a verb is about one. N is a short number.
DETAILS = N_(
    "N, size*, colour*, color*, quantity, price, total, cost*, free, gift*, engraving, name, number, date, "
    "slot, invoice, bill, balance, card, cart, basket, code, warranty, newsletter, mailing, renewal, "
    "express, wrap*, extra, instead, new, fresh, for you, details, courier, price matched, pay, you pay"
)
# Translators: Nouns of what happens in a shop without any request: "your order has been processed".
ORDINARY = N_(
    "order, orders, parcel*, package*, item*, product*, purchase*, payment*, delivery, shipping, shipment, "
    "search, check, customer*, status"
)
# Translators: Whole clauses that say that it is done.
SAYS_DONE = N_(
    "done, all done, all set, you re all set, you are all set, consider it *ed, consider it done, consider "
    "your * *ed, it worked, that worked, all sorted, you re all set with * *, you re all set with * * *, you "
    "re all set with * * * *"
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
SAYS_CHANGED = N_(
    "address is now, plan is now, email is now, date is now, your new address is, will now go to, will now "
    "be *ed to, will now be sent to, will now ship to, will now arrive at, is now going to your, now goes "
    "to, your new delivery date is"
)
