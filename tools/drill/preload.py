"""Imported once by the process that servers are forked from, since importing is most of a server's start."""

import gc
from importlib import import_module

from visto.config.connections import trusted_certificates
from visto.i18n import catalogs, detection

for name in (
    "tools.drill.nodes",
    "visto.cli.serving",
    "visto.db.relay",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
    "httpcore2",
    "uvloop",
):
    import_module(name)
for language in catalogs.languages():
    catalogs.translations(language)
trusted_certificates()
detection.warm_up()
gc.freeze()
