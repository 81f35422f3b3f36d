"""What an action has to know of its visitor, and whether signing in or a guest's code can give it."""

from visto.actions.catalog import NamedAction
from visto.actions.refusals import NotProved, NotVerified
from visto.actions.rendering import Asker
from visto.config.agents import GUEST_FIELD
from visto.config.expressions import Path, look_up


def needs_of(action: NamedAction) -> set[Path]:
    """Its own, and those of the reads that it relies on."""
    reads = [action.facts_from, action.reconcile_with, *action.choice_reads.values()]
    return action.visitor_needs.union(*(needs_of(read) for read in reads if read))


def check_asker(action: NamedAction, asker: Asker) -> None:
    check_visitor(needs_of(action), asker)


def check_visitor(needs: set[Path], asker: Asker) -> None:
    """Require each of these fields, so that two missing values never count as equal."""
    if asker.is_signed_in:
        if any(look_up({"visitor": asker.visitor}, path) in (None, "") for path in needs):
            raise NotVerified
    elif needs - {GUEST_FIELD}:
        raise NotVerified
    elif needs and not asker.visitor:
        raise NotProved
