"""The moves that only make sense in the middle of something: yes, no, a value, a correction, giving up."""

from collections.abc import Mapping
from functools import cached_property

from visto.actions import Invalid, Labels
from visto.actions.refusals import Sentence
from visto.agent.focus import Focus, Form, Request
from visto.agent.guided import phrases as moves
from visto.agent.guided.acting import Acting
from visto.agent.guided.naming import Names, names_in
from visto.agent.guided.replies import person_button
from visto.agent.guided.said import RECORDS, Said
from visto.agent.guided.subjects import Found, Subjects
from visto.agent.guided.typed_values import Typed, as_free_text, typed_values
from visto.agent.prefill import Prefilled
from visto.agent.turn import AgentReply, TurnContext
from visto.config import Param
from visto.db.tables import Message
from visto.i18n import phrases as lists
from visto.knowledge.matching import VERBATIM
from visto.protocol import Kind, Payload, Role, State

_DIGRESSIONS = 2
"""After more messages about something else, a bare yes only shows the form or the request again."""


class InFocus:
    """Each public method says whether it has dealt with the message."""

    def __init__(
        self, context: TurnContext, focus: Focus, said: Said, subjects: Subjects, act: Acting
    ) -> None:
        self._context, self._focus, self._said, self._subjects, self._act = (
            context,
            focus,
            said,
            subjects,
            act,
        )
        self._form = focus.form if focus.form and focus.form.action in context.on_offer else None
        self._unconfirmed = focus.unconfirmed
        self._asked_at = max((one.seq for one in focus.messages if self._shows_unconfirmed(one)), default=0)
        if self._form and self._unconfirmed:  # A short reply is about the later of the two.
            if self._form.seq > self._asked_at:
                self._unconfirmed = None
            else:
                self._form = None
        self._asked_at = self._form.seq if self._form else self._asked_at

    @property
    def open_subject(self) -> str | None:
        """The action or procedure whose form or confirmation is waiting."""
        if self._unconfirmed:
            return self.subject_of(self._unconfirmed)
        return self._form.action if self._form else None

    def subject_of(self, request: Request) -> str | None:
        steps = {name: [step.action for step in one.steps] for name, one in self._context.procedures.items()}
        owners = [name for name, actions in steps.items() if request.action in actions]
        return request.action if request.action in self._context.offered else next(iter(owners), None)

    async def short_reply(self) -> bool:
        """Yes, no and stop. None of them needs the encoder."""
        said, names = self._said, self._names
        if not names or said.is_question:
            return False
        typed = as_free_text(self._params(self._form), self._form.values, said) if self._form else Typed()
        if self._form and any(isinstance(value, bool) for value in typed.values.values()):
            return await self._fill(self._form, typed)
        is_clear = said.has((moves.YES, moves.SENDING))
        if (is_clear or said.has(moves.OKAY)) and not said.has_in_own_language(moves.RESERVATIONS):
            around = (moves.YES, moves.SENDING, moves.OKAY, moves.REQUESTS, *RECORDS)
            is_plain = said.is_only(*around, besides=names.words) and not said.has(moves.NO)
            if is_plain and not (said.kinds and not names.occur_in(said)):
                return await self._agree(is_clear=is_clear)
        is_stop = said.is_just(moves.ENDING, moves.REQUESTS, moves.NO, moves.CORRECTING)
        if is_stop and moves.ENDING in names.kinds and len(said.words) > 2 and not said.has(moves.REQUESTS):
            return False  # "I want to cancel" asks for this very form.
        is_no = said.is_just(moves.NO, moves.CORRECTING) and self._is_the_last_question(alone=True)
        return (is_stop or is_no) and await self._give_up()

    async def data_alone(self) -> bool:
        """A message that is nothing but values is for the open form, or else for the last action."""
        if self._form:
            is_known = any(str(value) in self._said.text for value in self._form.values.values() if value)
            return (
                self._typed.is_only_data
                and bool(self._typed or is_known)
                and await self._fill(self._form, self._typed)
            )
        return await self._redo(only_data=True)

    async def reply(self, found: Found) -> bool:
        """A longer message, once it is known what else it could be asking for."""
        said, subject = self._said, self.open_subject
        others = [one for one in found.wanted if one.subject != subject]
        if subject and subject in found.negated and not any(one.subject == subject for one in found.wanted):
            return await self._give_up() and not others
        if any(self._subjects.is_write(one.subject) and one.is_named for one in others):
            return False
        if (
            self._form
            and said.has(moves.LACKING)
            and not (self._typed or said.kinds)
            and self._is_the_last_question(alone=True)
        ):
            sentence = self._context.words.gettext("If you do not have it, a person from the team can help.")
            self._act.say(AgentReply(sentence, choices=person_button(self._context)))
            return True
        is_asking = any(one.said.is_question or one.match.score == VERBATIM for one in others)
        if self._form and not is_asking:
            typed = self._typed
            if typed.values or typed.wrong or (typed.unclear and not said.has(moves.GIVING_UP)):
                return await self._fill(self._form, typed)
        if (
            not self._form
            and not is_asking
            and said.has(moves.CORRECTING)
            and await self._redo(only_data=False)
        ):
            return True
        is_repeated = any(one.subject == subject and one.is_named for one in found.wanted)
        is_over = said.has((moves.GIVING_UP, moves.WITHDRAWING)) and not is_repeated
        if (
            self._names
            and is_over
            and not all(one.only_asks for one in said.clauses if one.has(moves.GIVING_UP))
        ):
            found.wanted = [one for one in others if one.said.is_question]
            return await self._give_up() and not found.wanted
        if (
            self._form and not is_asking
        ):  # A remark on the order must not put another form in this one's place.
            found.wanted = [
                one
                for one in found.wanted
                if one not in others or not isinstance(one.subject, str) or one.said.has(moves.WISHING)
            ]
        is_aside = is_asking or is_repeated or found.negated or said.has(moves.WAITING)
        if self._form and not is_aside and self._is_the_last_question(alone=True):
            typed = as_free_text(self._params(self._form), self._form.values, said)
            return bool(typed and not (others and typed.wrong)) and await self._fill(self._form, typed)
        return False

    def carried_to(self, name: str) -> Payload:
        """What the talk has just been about, for the fields of the same name in a write's form."""
        last, params = self._focus.last_action, self._act.params_of(name)
        if self._form and self._form.action == name:
            return {key: value for key, value in self._form.values.items() if value is not None}
        if not last or last[0] == name or not self._subjects.is_write(name) or self._said.has(moves.ANOTHER):
            return {}
        theirs = self._act.params_of(last[0]) if last[0] in self._context.on_offer else {}
        alike = (key for key in last[1].keys() & params.keys() & theirs.keys() if params[key].pattern)
        return {key: last[1][key] for key in alike if params[key].pattern == theirs[key].pattern}

    @cached_property
    def _typed(self) -> Typed:
        return (
            typed_values(self._params(self._form), self._form.values, self._said) if self._form else Typed()
        )

    @property
    def _names(self) -> Names | None:
        if self._unconfirmed:
            return names_in(self._unconfirmed.title, self._said.languages)
        return self._subjects.names[self._form.action] if self._form else None

    def _params(self, form: Form) -> Mapping[str, Param]:
        return {key: param for key, param in self._act.params_of(form.action).items() if key in form.values}

    def _shows_unconfirmed(self, message: Message) -> bool:
        card = (message.extras or {}).get("approval", {})
        is_it = self._unconfirmed and card.get("id") == self._unconfirmed.id
        return bool(is_it) and message.kind in (Kind.CONFIRM, Kind.NOTICE)

    def _is_the_last_question(self, *, alone: bool) -> bool:
        """Whether a yes or no can only be for what is open. `alone` allows no answer in between."""
        seen = [one for one in self._focus.messages if one.seq < self._context.turn.message.seq]
        if not seen or not 0 < self._asked_at <= seen[-1].seq:
            return False
        if alone:
            return seen[-1].seq == self._asked_at and not any(map(_is_an_answer, self._focus.last_replies))
        if self._said.has(moves.SENDING) or seen[-1].seq == self._asked_at:
            return True
        since = [one for one in seen if one.seq > self._asked_at and one.role is Role.VISITOR]
        return len(since) <= _DIGRESSIONS and not (self._offers_buttons or "?" in seen[-1].text[-3:])

    async def _agree(self, *, is_clear: bool) -> bool:
        is_meant = self._is_the_last_question(alone=not is_clear)
        if not is_meant and (self._said.has(lists.THANKS) or self._offers_buttons):
            return False
        is_meant = is_meant and (is_clear or not self._said.has(lists.THANKS))
        if self._unconfirmed:
            move = self._act.gate.confirm if is_meant else self._act.gate.report
            await move(self._context, self._unconfirmed.id)
        elif self._form:
            await self._send(self._form, is_meant=is_meant)
        return True

    @property
    def _offers_buttons(self) -> bool:
        return any((one.extras or {}).get("choices") for one in self._focus.last_replies)

    async def _send(self, form: Form, *, is_meant: bool) -> None:
        words = self._context.words
        if (self._context.turn.message.extras or {}).get("form_edited"):
            self._show(
                form, Typed(), words.gettext("You have changed the form. Please press its button to send it.")
            )
        elif not is_meant:
            await self._fill(form, Typed())
        else:
            try:
                await self._act.send(form)
            except Invalid as invalid:
                wrong = {
                    key: why for key, why in invalid.sentences.items() if form.values.get(key) is not None
                }
                await self._fill(form, Typed(wrong=wrong))

    async def _give_up(self) -> bool:
        if self._unconfirmed:
            await self._act.gate.withdraw(self._context, self._unconfirmed.id)
        return bool(self._unconfirmed) or await self._act.gate.cancel(self._context)

    async def _fill(self, form: Form, typed: Typed) -> bool:
        words, params = self._context.words, self._params(form)
        await self._act.gate.hide_credentials(self._context, typed.values)
        values = {key: value for key, value in (form.values | typed.values).items() if value is not None}
        missing = [key for key in params if params[key].required and key not in values]
        labels = {key: words.pick(one.label) for key, one in Labels.of_params("", params).fields.items()}
        if typed.wrong:
            self._show(form, typed, "\n".join(_explain(labels, typed.wrong, self._context)))
        elif not (missing or typed.unclear or self._subjects.is_write(form.action)):
            await self._act.take_up(form.action, Prefilled(values, []), closes_form=True)
        elif needed := [labels[key] for key in params if key in missing or key in typed.unclear]:
            sentence = words.gettext(
                "For “{action}”, this is still needed: {fields}.",
                action=form.title,
                fields=words.list(needed),
            )
            self._show(form, typed, sentence)
        else:
            self._show(form, typed, words.gettext("Please check this form and send it."))
        return True

    def _show(self, form: Form, typed: Typed, text: str) -> None:
        values = {
            key: value for key, value in (form.values | typed.values).items() if key not in typed.unclear
        }
        self._act.show_form(form.action, Prefilled(values, typed.unclear), text, [*self._params(form)])

    async def _redo(self, *, only_data: bool) -> bool:
        """The last action again, with a value changed: "and 48213?", or "sorry, it is 48213"."""
        last = self._focus.last_action
        if self._unconfirmed and (subject := self.open_subject):
            last = subject, self._unconfirmed.payload
        if not last or last[0] not in self._context.on_offer:
            return False
        name, params = last[0], self._act.params_of(last[0])
        before = {key: value for key, value in last[1].items() if key in params}
        typed = typed_values(params, before, self._said)
        if not (typed.values or (typed.wrong and typed.is_only_data)) or (
            only_data and not typed.is_only_data
        ):
            return False
        pending = [one for one in self._focus.requests[:1] if one.state is State.PENDING]
        if self._said.opens_with(moves.FOLLOWING_UP) and self._subjects.is_write(name):
            before = {}  # One more of the kind has its own amount and reason.
        elif pending and self.subject_of(pending[0]) == name:
            await self._act.gate.report(self._context, pending[0].id, offer_withdrawal=True)
            if name in self._context.procedures:
                return True
        if typed.wrong:
            title = self._context.words.pick(self._context.on_offer[name].title or name)
            return await self._fill(Form(name, title, dict.fromkeys(params) | before, 0), typed)
        await self._act.take_up(name, Prefilled(before | typed.values, typed.unclear))
        return True


def _is_an_answer(message: Message) -> bool:
    return bool(message.submission or (message.extras or {}).get("source"))


def _explain(labels: Mapping[str, str], wrong: Mapping[str, Sentence], context: TurnContext) -> list[str]:
    words = context.words
    return [
        words.gettext("{label}: {value}", label=labels[key], value=why(words)) for key, why in wrong.items()
    ]
