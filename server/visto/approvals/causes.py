"""Why an approval waits, came back to the team, paused or ended as it did."""

from enum import StrEnum

from visto.i18n import N_, Words


class Why(StrEnum):
    ACTION_GONE = "action_gone"
    DATA_UNFIT = "data_unfit"
    NOT_PERMITTED = "not_permitted"
    TOO_LATE = "too_late"
    RIGHT_LOST = "right_lost"
    SECOND_APPROVAL_NEEDED = "second_approval_needed"
    CALL_CHANGED = "call_changed"
    FACTS_CHANGED = "facts_changed"
    FACTS_UNREADABLE = "facts_unreadable"
    RECORD_BUSY = "record_busy"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    NO_CLEAR_ANSWER = "no_clear_answer"
    INTERRUPTED = "interrupted"
    REPEAT_REFUSED = "repeat_refused"
    ADDRESS_CHANGED = "address_changed"
    STILL_PENDING = "still_pending"
    NOT_IN_RECORD = "not_in_record"
    RECORD_AMBIGUOUS = "record_ambiguous"
    RESTORED = "restored"
    REPLACED = "replaced"
    PROCEDURE_ENDED = "procedure_ended"

    def say(self, words: Words) -> str:
        """The cause as a sentence for the team."""
        return words.gettext(_SENTENCES[self])


_SENTENCES = {
    Why.ACTION_GONE: N_("The action was removed or disabled."),
    Why.DATA_UNFIT: N_("The data no longer fits the action."),
    Why.NOT_PERMITTED: N_("The record is gone, or no longer meets the action’s requirement."),
    Why.TOO_LATE: N_("It was not carried out in time after its approval."),
    Why.RIGHT_LOST: N_("Whoever approved it no longer has the right to."),
    Why.SECOND_APPROVAL_NEEDED: N_("It now needs the approval of two members."),
    Why.CALL_CHANGED: N_("The action’s call has changed since it was requested."),
    Why.FACTS_CHANGED: N_("The record has changed since it was last shown."),
    Why.FACTS_UNREADABLE: N_("The record could not be read."),
    Why.RECORD_BUSY: N_("Another request on the same record has to end first."),
    Why.UNREACHABLE: N_("The target could not be reached."),
    Why.REFUSED: N_("The target refused it."),
    Why.NO_CLEAR_ANSWER: N_("The call was sent, but no clear answer came back."),
    Why.INTERRUPTED: N_("The server stopped while the call was under way."),
    Why.REPEAT_REFUSED: N_("The target refused a repeat. An earlier attempt may have gone through."),
    Why.ADDRESS_CHANGED: N_("The connection’s address has changed."),
    Why.STILL_PENDING: N_("The target has it, and has not finished it yet."),
    Why.NOT_IN_RECORD: N_("The target says that it is done, but the record has not shown it yet."),
    Why.RECORD_AMBIGUOUS: N_("The record looks as if it was done, but that may be another request’s effect."),
    Why.RESTORED: N_("It was restored from a backup, and may have been carried out since."),
    Why.REPLACED: N_("Another request replaced it."),
    Why.PROCEDURE_ENDED: N_("Its procedure ended before it was decided."),
}
