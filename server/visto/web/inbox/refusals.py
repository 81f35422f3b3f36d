"""Says no in the reader's language: as a page, or to the script that sent a form."""

from collections.abc import Mapping

from starlette.responses import HTMLResponse, JSONResponse, Response

from visto.actions import Invalid, Refusal
from visto.approvals import AlreadyDecided
from visto.errors import Problem
from visto.i18n import N_, Words
from visto.team import passwords
from visto.web.inbox import templates
from visto.web.inbox.approvals import wording
from visto.web.inbox.visit import Guest

_BY_CODE = {
    "forbidden": N_("Your role does not allow this. An admin can change your role."),
    "not_found": N_("This does not exist, or you cannot see it."),
    "expired": N_("This request has expired. Nothing was done."),
    "stale_version": N_(
        "This request has changed since you saw it. Nothing was done: please look at it again."
    ),
    "duplicate": N_("Another request in this conversation already has this data."),
    "action_gone": N_("The action was removed or disabled."),
    "too_many_pending": N_(
        "Three requests of this conversation are already waiting. Decide one of them first."
    ),
}


def faulty(**fields: str) -> Invalid:
    """A refusal that shows each translated sentence beside the form's field of that name."""
    return Invalid({name: (lambda _, text=text: text) for name, text in fields.items()})


def say(problem: Problem, words: Words) -> str:
    if isinstance(problem, Invalid):
        return words.gettext("Nothing was saved. Please correct the marked fields.")
    if isinstance(problem, AlreadyDecided):
        return wording.too_late(problem, words)
    if problem.code == "bad_password":
        return words.gettext(
            "A password has between {least} and {most} characters.",
            least=passwords.MIN_CHARS,
            most=words.number(passwords.MAX_CHARS),
        )
    if isinstance(problem, Refusal) and problem.code not in _BY_CODE:
        return problem.say(words)
    return words.gettext(_BY_CODE.get(problem.code, problem.detail))


async def refuse(visit: Guest, problem: Problem) -> Response:
    message = say(problem, visit.words)
    fields: Mapping[str, str] = problem.fields(visit.words) if isinstance(problem, Invalid) else {}
    if visit.is_scripted:
        return JSONResponse({"message": message, "tone": "bad", "fields": fields}, problem.status)
    return await visit.page(
        "layout/refusal.html", status=problem.status, code=problem.status, message=message, fields=fields
    )


def broken(guest: Guest) -> Response:
    """Uses no database, which may be what broke."""
    message = guest.words.gettext(
        "The server failed. Check whether your last step was saved, then try again."
    )
    if guest.is_scripted:
        return JSONResponse({"message": message, "tone": "bad"}, 500)
    context: dict[str, object] = {"flash": None, "nav": None, "code": 500, "message": message, "fields": {}}
    return HTMLResponse(templates.render("layout/refusal.html", guest, guest.store.clock(), context), 500)
