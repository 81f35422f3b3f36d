"""What did not arrive, why, and a way to try again."""

from starlette.responses import Response

from visto.db import SignalKind
from visto.db.tables.deliveries import About, Route
from visto.i18n import N_
from visto.notify import failures, reasons, retries
from visto.team import Permission
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

section = Section(
    Nav(
        N_("Deliveries"),
        "/deliveries",
        Permission.DECIDE,
        icon="deliveries",
        order=70,
        alarms=failures.count,
        topic=SignalKind.DELIVERY,
    )
)

ROUTES = {
    Route.MAIL: N_("Email to {recipient}"),
    Route.SLACK: N_("Slack message to {recipient}"),
    Route.WEBHOOK: N_("Webhook to {recipient}"),
}
SUBJECTS = {
    About.REQUESTED: N_("A new request"),
    About.SIGNED: N_("A request that needs a second approval"),
    About.CHANGED: N_("A change of a request"),
    About.ERASED: N_("Clearing the message of an erased conversation"),
    About.DECIDED: N_("A decision"),
    About.PAUSED: N_("A request that needs attention"),
    About.COMPLETED: N_("The end of a request"),
    About.EXPIRING: N_("A request that is about to expire"),
    About.SUMMARY: N_("A summary of many requests"),
    About.OUTCOME: N_("An outcome for a visitor"),
    About.REPLY: N_("A reply that a visitor has missed"),
    About.CONFIRMATION: N_("A link to confirm a visitor’s address"),
    About.CODE: N_("A code for a guest"),
    About.INVITATION: N_("An invitation to the team"),
    About.RESET: N_("A link to reset a member’s sign-in"),
    About.NEEDS_PERSON: N_("A visitor who needs a person"),
    About.NEEDS_PERSON_SUMMARY: N_("A summary of many visitors who need a person"),
}


@section.get("/deliveries", Permission.DECIDE)
async def overview(visit: Visit) -> Response:
    theirs = [visit.config.agents[name].notify for name in visit.access.agents]
    webhooks = await visit.store.read(failures.of, visit.access)
    failed = await visit.store.read(failures.page, visit.access, visit.paging())
    is_set_up = any(notify.slack or notify.slack_channel or notify.webhooks for notify in theirs)
    return await visit.page(
        "deliveries/overview.html",
        failed=failed,
        requests=await visit.store.read(failures.request_names, visit.access, failed.items, visit.words),
        disabled={webhook.id: webhook for webhook in webhooks if webhook.disabled_at}.values(),
        is_set_up=visit.config.mail or is_set_up,
        routes=ROUTES,
        subjects=SUBJECTS,
        explain=reasons.explain,
    )


@section.post("/deliveries/retry", Permission.DECIDE)
async def retry_all(visit: Visit) -> Response:
    plan = await retries.every(visit.store, visit.services.catalog, visit.access)
    if not (plan.not_needed or plan.unconfigured):
        return visit.done(visit.words.gettext("Trying again. What arrives leaves this list."))
    sentence = visit.words.gettext(
        "Being sent: {sent}. No longer needed, and removed: {removed}. Without a destination: {left}.",
        sent=len(plan.to_send),
        removed=len(plan.not_needed),
        left=len(plan.unconfigured),
    )
    return visit.done(sentence, tone="warn")


@section.post("/deliveries/{id}/retry", Permission.DECIDE)
async def retry(visit: Visit, id: str) -> Response:
    await retries.one(visit.store, visit.services.catalog, visit.access, id)
    return visit.done(visit.words.gettext("Trying again. What arrives leaves this list."))


@section.post("/deliveries/{id}/dismiss", Permission.DECIDE)
async def dismiss(visit: Visit, id: str) -> Response:
    await visit.store.write(failures.dismiss, visit.access, id)
    return visit.done(visit.words.gettext("Dismissed. It will not be sent."))


@section.post("/webhooks/{id}/enable", Permission.DECIDE)
async def enable_webhook(visit: Visit, id: str) -> Response:
    await visit.store.write(failures.turn_on, visit.access, id)
    return visit.done(visit.words.gettext("The webhook is on again, and gets the events that it has missed."))
