"""What an agent may ask for: the catalog, validation, rendering and reads."""

from visto.actions.catalog import Catalog, NamedAction
from visto.actions.drafts import Draft, prepare
from visto.actions.fingerprints import fingerprint
from visto.actions.labels import Detail, Labels
from visto.actions.reads import Reader
from visto.actions.refusals import Invalid, Refusal
from visto.actions.rendering import Asker, Scope
from visto.actions.validation import validate

__all__ = [
    "Asker",
    "Catalog",
    "Detail",
    "Draft",
    "Invalid",
    "Labels",
    "NamedAction",
    "Reader",
    "Refusal",
    "Scope",
    "fingerprint",
    "prepare",
    "validate",
]
