"""An action that is a button to another page."""

from visto.actions.drafts import Draft
from visto.actions.rendering import render_path
from visto.i18n import Words


def button(draft: Draft, words: Words) -> dict[str, str]:
    action = draft.action
    label = words.pick(action.title or action.name.replace("_", " ").capitalize())
    return {"label": label, "url": render_path(action.link or "", draft.scope)}
