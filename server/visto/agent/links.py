"""An action that is a button to another page."""

from visto.actions import Draft, Labels
from visto.actions.rendering import render_path
from visto.agent.situation import Saying
from visto.conversations import markup
from visto.i18n import Words
from visto.i18n.spelling import as_label


def offer_link(draft: Draft, words: Words) -> Saying:
    action, labels, context = draft.action, Labels.of(draft.action), draft.scope.document()
    label = words.pick(action.title or as_label(action.name))
    return Saying(
        labels.answer_for(draft.payload, context, words) or words.gettext("Here is the link."),
        labels.answer_for(draft.payload, context, words, markup.literal),
        links=[{"label": label, "url": render_path(action.link or "", draft.scope)}],
    )
