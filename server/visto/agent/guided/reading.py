"""One message, with all that it is read against: what is open, and what was last said."""

from collections.abc import Mapping
from functools import cached_property

from visto.agent.focus import Focus, Form, Request
from visto.agent.guided import phrases as moves
from visto.agent.guided.acting import Acting
from visto.agent.guided.naming import Names, names_in
from visto.agent.guided.said import Said
from visto.agent.guided.subjects import Subjects
from visto.agent.guided.typed_values import Typed, typed_values
from visto.agent.small_talk import without_greeting
from visto.agent.turn import TurnContext
from visto.config import Param
from visto.db.tables import Message
from visto.knowledge.index import KnowledgeIndex
from visto.protocol import Kind, Role

READ_CHARS = 1000
"""Moves are looked for in this much of a message. Its data is taken from all of it."""
_DIGRESSIONS = 2
"""After more messages about something else, a bare yes only shows the form or the request again."""


class Reading:
    def __init__(self, context: TurnContext, knowledge: KnowledgeIndex, focus: Focus, act: Acting) -> None:
        self.context, self.knowledge, self.focus, self.act = context, knowledge, focus, act
        languages = tuple(context.agent.languages)
        text = without_greeting(context.text[:READ_CHARS], languages, context.own_name)
        self.said = Said(text, context.words.language, languages)
        self.subjects = Subjects(context, knowledge, self.said)
        self.form = focus.form if focus.form and focus.form.action in context.on_offer else None
        self.unconfirmed = focus.unconfirmed
        self.asked_at = max((one.seq for one in focus.messages if self._shows_unconfirmed(one)), default=0)
        if self.form and self.unconfirmed:  # A short reply is about the later of the two.
            if self.form.seq > self.asked_at:
                self.unconfirmed = None
            else:
                self.form = None
        self.asked_at = self.form.seq if self.form else self.asked_at

    @property
    def open_subject(self) -> str | None:
        """The action or procedure whose form or confirmation is waiting."""
        if self.unconfirmed:
            return self.subject_of(self.unconfirmed)
        return self.form.action if self.form else None

    @property
    def names(self) -> Names | None:
        if self.unconfirmed:
            return names_in(self.unconfirmed.title, self.said.languages)
        return self.subjects.names[self.form.action] if self.form else None

    @cached_property
    def typed(self) -> Typed:
        return typed_values(self.params_of(self.form), self.form.values, self.said) if self.form else Typed()

    @property
    def buttons(self) -> list[str]:
        """Those that the visitor has just been offered."""
        return [label for one in self.focus.last_replies for label in (one.extras or {}).get("choices", ())]

    def subject_of(self, request: Request) -> str | None:
        steps = {name: [step.action for step in one.steps] for name, one in self.context.procedures.items()}
        owners = [name for name, actions in steps.items() if request.action in actions]
        return request.action if request.action in self.context.offered else next(iter(owners), None)

    def params_of(self, form: Form) -> Mapping[str, Param]:
        return {key: param for key, param in self.act.params_of(form.action).items() if key in form.values}

    def is_the_last_question(self, *, alone: bool) -> bool:
        """Whether a yes or no can only be for what is open. `alone` allows no answer in between."""
        seen = [one for one in self.focus.messages if one.seq < self.context.turn.message.seq]
        if not seen or not 0 < self.asked_at <= seen[-1].seq:
            return False
        if alone:
            return seen[-1].seq == self.asked_at and not any(map(_is_an_answer, self.focus.last_replies))
        if self.said.has(moves.SENDING) or seen[-1].seq == self.asked_at:
            return True
        since = [one for one in seen if one.seq > self.asked_at and one.role is Role.VISITOR]
        return len(since) <= _DIGRESSIONS and not (self.buttons or "?" in seen[-1].text[-3:])

    def _shows_unconfirmed(self, message: Message) -> bool:
        card = (message.extras or {}).get("approval", {})
        is_it = self.unconfirmed and card.get("id") == self.unconfirmed.id
        return bool(is_it) and message.kind in (Kind.CONFIRM, Kind.NOTICE)


def _is_an_answer(message: Message) -> bool:
    return bool(message.submission or (message.extras or {}).get("source"))
