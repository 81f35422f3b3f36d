"""A request's message, as it should read now. Only Visto's own link is mrkdwn; all else is plain text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from visto.actions import Catalog, NamedAction
from visto.approvals import ApprovalView, related, versions, views, visitor_messages
from visto.config import Config
from visto.db import Tx
from visto.db.tables import Approval
from visto.i18n import N_, Words, words
from visto.notify import slack, team_mails
from visto.notify.notification import Link, Links, one_line
from visto.notify.slack_app import contents
from visto.notify.slack_app.interactions import APPROVE, REJECT, Seen
from visto.protocol import Json, State

QUOTE_CHARS = 500
SWITCHED_OFF = N_("This agent’s requests are no longer decided in Slack. Please use the inbox.")

_APPROVED = N_("Approved: {request}")
_HEADINGS = {
    State.PENDING: (N_("Approval needed: {request}"), N_("Nothing happens until someone decides.")),
    State.APPROVED: (_APPROVED, N_("It is being carried out.")),
    State.EXECUTING: (_APPROVED, N_("It is being carried out.")),
    State.UNCERTAIN: (_APPROVED, N_("It is being carried out.")),
    State.PAUSED: (
        N_("Needs attention: {request}"),
        N_("This request may or may not have been carried out. Please check, then resolve it."),
    ),
    State.SUCCEEDED: (N_("Carried out: {request}"), None),
    State.FAILED: (N_("Failed: {request}"), N_("It was not carried out.")),
    State.REJECTED: (N_("Rejected: {request}"), None),
    State.EXPIRED: (N_("Expired: {request}"), N_("Nobody decided in time, so nothing was done.")),
    State.WITHDRAWN: (N_("Withdrawn: {request}"), N_("Nothing was done.")),
}
_SIGNED = (N_("Second approval needed: {request}"), N_("Nothing is sent until a second member approves."))


def words_of(config: Config, agent: str, language: str | None = None) -> Words:
    first = config.agents[agent].languages[0] if agent in config.agents else "en"
    return words(language or first, config.server.time_zone)


def channel_of(config: Config, agent: str) -> str | None:
    return config.agents[agent].notify.slack_channel if agent in config.agents else None


@dataclass(frozen=True)
class Card:
    view: ApprovalView
    words: Words
    title: str
    agent: str
    visitor: str
    said: str | None
    """The visitor's words, or an outside agent's note."""
    contents: contents.Contents
    action: NamedAction | None
    is_unfit: bool
    is_record_in_use: bool
    inbox_only: str | None
    """Why it cannot be decided in Slack, as a sentence to translate."""

    @property
    def is_pending(self) -> bool:
        return self.view.state is State.PENDING

    @property
    def is_signed(self) -> bool:
        return self.view.needs_second_approval and bool(self.view.approved_by)

    @cached_property
    def heading(self) -> str:
        return self.words.gettext(self._wording[0], request=self.title)

    def message(self, links: Links) -> dict[str, Json]:
        _, shown = self.words.gettext, self.contents
        blocks: list[Json] = [slack.header(self.heading)]
        if lines := [*self._lines()]:
            blocks.append(slack.section("\n".join(lines)))
        blocks += slack.fields(shown.data)
        if self.said and self.view.outside_agent:
            blocks.append(slack.section(f"{_('The agent’s note, not checked')}\n{self.said}"))
        elif self.said:
            blocks.append(slack.section(_("The visitor wrote: “{words}”", words=self.said)))
        if shown.facts:
            blocks += [{"type": "divider"}, slack.context([_("The record")]), *slack.fields(shown.facts)]
        blocks.append(slack.context([_("{label}: {value}", label=_(a), value=b) for a, b in self._context()]))
        if self.is_pending and not self.inbox_only:
            blocks.append({"type": "actions", "block_id": "decide", "elements": self._buttons()})
        blocks.append(slack.link(Link(_("Open the request"), links.request(self.view.id))))
        return slack.envelope(self.heading, blocks)

    @property
    def _wording(self) -> tuple[str, str | None]:
        return _SIGNED if self.is_pending and self.is_signed else _HEADINGS[self.view.state]

    def _lines(self) -> Iterator[str]:
        _, view = self.words.gettext, self.view
        if self._wording[1]:
            yield _(self._wording[1])
        if view.why and self._wording[0] != _APPROVED:
            yield view.why.say(self.words)
        yield from self._decision()
        if self.contents.editors:
            yield _("Edited by {who}.", who=self._names(self.contents.editors))
        if view.outside_agent and view.outside_agent.has_filed:
            yield _("The outside agent filed this with a token of {who}.", who=view.filed_by)
        elif "@" in view.filed_by:
            yield _("Filed by {who}.", who=view.filed_by)
        if self.is_pending:
            yield from map(_, self._warnings())

    def _decision(self) -> Iterator[str]:
        _, view = self.words.gettext, self.view
        if view.state is State.REJECTED:
            yield _("Rejected by {who}.", who=view.decided_by)
            if reason := view.reason:
                reason = _(reason) if reason in visitor_messages.PRESET_REASONS else reason
                yield _("The team’s reason: {reason}", reason=one_line(reason, QUOTE_CHARS))
        elif view.approved_by and (self.is_signed or view.state not in (State.EXPIRED, State.WITHDRAWN)):
            yield _("Approved by {who}.", who=self._names(view.approved_by))

    def _warnings(self) -> Iterator[str]:
        if self.view.needs_second_approval and not self.is_signed:
            yield N_("Two members must approve this.")
        if self.view.repeats:
            yield N_("Another request has the same data.")
        elif self.is_record_in_use:
            yield N_("Another request on this record is open or has been carried out.")
        if not self.action:
            yield N_("The action was removed or disabled.")
        if self.is_unfit:
            yield N_("The data no longer fits the action.")
        if self.view.call["manual"] and self.view.needs_second_approval and not self.is_signed:
            yield N_("Visto sends nothing for this action. The second member to approve does it by hand.")
        elif self.view.call["manual"]:
            yield N_("Visto sends nothing for this action. Do it by hand, then say so here.")
        if self.inbox_only:
            yield self.inbox_only

    def _context(self) -> Iterator[tuple[str, str]]:
        yield N_("Agent"), self.agent
        if self.view.outside_agent:
            yield N_("Outside agent"), one_line(self.view.outside_agent.name, 100)
        else:
            yield N_("Visitor"), self.visitor
        if self.is_pending:
            yield N_("Expires"), self.words.moment(self.view.expires_at)
        if self.view.awaited:
            yield N_("Can approve"), self._names(self.view.awaited)

    def _names(self, emails: list[str]) -> str:
        return one_line(self.words.list(emails), 300)

    def _buttons(self) -> list[Json]:
        _, is_first = self.words.gettext, self.view.needs_second_approval and not self.is_signed
        value = Seen(self.view.id, self.view.version, is_first).text
        yes = _("I have done it") if self.view.call["manual"] and not is_first else _("Approve")
        approve: dict[str, Json] = {"action_id": APPROVE, "text": slack.plain(yes, 75), "style": "primary"}
        if self.view.version > 1:  # The message changes in place, perhaps just before the press.
            approve["confirm"] = {
                "title": slack.plain(_("This request has changed"), 100),
                "text": slack.plain(
                    _("It is no longer as it was first posted. Have you read it again?"), 300
                ),
                "confirm": slack.plain(yes, 30),
                "deny": slack.plain(_("Cancel"), 30),
            }
        reject = {"action_id": REJECT, "text": slack.plain(_("Reject"), 75), "style": "danger"}
        return [{"type": "button", "value": value, **button} for button in (approve, reject)]


def of(tx: Tx, catalog: Catalog, approval: Approval) -> Card:
    config, mask = catalog.config, views.outward_mask(tx, approval)
    view, theirs = views.view(tx, approval, catalog, outward=True), words_of(config, approval.agent)
    shown = contents.of(tx, approval, view, mask, theirs)
    action = catalog.enabled(tx, approval.agent, approval.action)
    said = view.outside_agent.note if view.outside_agent else view.quote
    return Card(
        view,
        theirs,
        title=theirs.pick(versions.labels_of(approval).title),
        agent=team_mails.agent_name(config, approval.agent, theirs),
        visitor=team_mails.describe_visitor(mask.record(approval.asker), theirs),
        # Its writer may have spelled a hidden value in a way that no mask finds.
        said=one_line(said, QUOTE_CHARS) if said and not (mask.names or mask.values) else None,
        contents=shown,
        action=action,
        is_unfit=bool(action and not versions.fits(approval, versions.current(tx, approval), action)),
        is_record_in_use=view.state is State.PENDING and related.is_record_in_use(tx, approval),
        inbox_only=shown.lack if channel_of(config, approval.agent) else SWITCHED_OFF,
    )
