"""Tells whether a message is about a request that the visitor has already made."""

from dataclasses import dataclass

from visto.agent.focus import Focus, Request
from visto.agent.guided import phrases as moves
from visto.agent.guided.naming import Names, names_in
from visto.agent.guided.said import Said
from visto.agent.guided.unmarked import prefill_request
from visto.agent.turn import TurnContext
from visto.protocol import FINAL, State

_MOST = 3


@dataclass(frozen=True)
class AboutRequests:
    requests: list[Request]
    """Empty if the visitor speaks of one that this conversation does not have."""
    wants_back: bool


def about_requests(context: TurnContext, focus: Focus, said: Said) -> AboutRequests | None:
    names = {one.id: names_in(one.title, said.languages) for one in focus.requests}
    named = [one for one in focus.requests if _names_it(names[one.id], said)]
    # "Cancel my refund" ends the refund, and is not about a request to cancel something.
    named = [one for one in named if moves.ENDING not in names[one.id].kinds] or named
    meant = [one for one in named if not _has_other_data(context, one, said)]
    says_request = said.has(moves.REQUESTS)
    if named and not meant:
        return None
    if meant:
        if _wants_back(said, names[meant[0].id]):
            is_for_the_form = focus.form and names_in(focus.form.title, said.languages).occur_in(said)
            if is_for_the_form and not (says_request and meant[0].state not in FINAL):
                return None
            return AboutRequests(_open_ones(meant), wants_back=True)
        is_new_wish = said.has(moves.ANOTHER) or not (said.is_question or says_request)
        if said.has(moves.ASKING_AFTER) or not (is_new_wish or said.only_asks or said.has(moves.WISHING)):
            return AboutRequests(_open_ones(meant), wants_back=False)
        return None
    is_ending = moves.ENDING in said.kinds
    other_kinds = {*said.kinds} - {moves.ENDING}
    unnamed = (
        [] if other_kinds else [one for one in focus.requests if not _has_other_data(context, one, said)]
    )
    if focus.form and all(one.state in FINAL for one in unnamed) and not said.is_question:
        return None
    if is_ending and not said.records and (says_request or (other_kinds and not said.parts[1:])):
        return AboutRequests(_open_ones(unnamed), wants_back=True)
    is_bare = said.is_just(moves.ENDING, moves.NO, moves.CORRECTING) and not focus.form
    is_bare = is_bare and any(one.state is State.PENDING for one in unnamed)
    if (is_bare or said.has(moves.WITHDRAWING)) and unnamed:
        return AboutRequests(_open_ones(unnamed), wants_back=True)
    if says_request and unnamed and said.only_asks and not said.has_in_own_language(moves.ENQUIRING):
        return AboutRequests(_open_ones(unnamed), wants_back=False)
    if said.has(moves.ASKING_AFTER) and (says_request or (unnamed and said.has(moves.ANY_NEWS))):
        return None if said.records and not says_request else AboutRequests(_open_ones(unnamed), False)
    return None


def _names_it(names: Names, said: Said) -> bool:
    if names.occur_in(said):
        return not (moves.ENDING in names.kinds and names.is_about_another_record(said))
    # "Keep my subscription" is about its cancellation, while "where is my order" is not about its return.
    return moves.ENDING in names.kinds and bool(names.records & said.records) and not said.kinds


def _wants_back(said: Said, names: Names) -> bool:
    endings = said.kinds.count(moves.ENDING)
    if moves.ENDING in names.kinds:  # One of them only names it.
        is_ended = not said.has(moves.ASKING_AFTER) and (
            endings > 1 or (endings and said.has(moves.REQUESTS))
        )
    else:
        is_ended = bool(endings)
    is_negated = names.negations_in(said) and not said.has(moves.ASKING_AFTER)
    return bool(is_ended or is_negated or said.has((moves.WITHDRAWING, moves.GIVING_UP)))


def _has_other_data(context: TurnContext, request: Request, said: Said) -> bool:
    action = context.actions.get(request.action)
    typed = prefill_request(action.params, said.text).values if action else {}
    return any(request.payload.get(name) != value for name, value in typed.items())


def _open_ones(requests: list[Request]) -> list[Request]:
    """Those that are not over, oldest first, or else the latest."""
    return [one for one in requests if one.state not in FINAL][:_MOST][::-1] or requests[:1]
