"""Tables, transactions and signals, the same on SQLite and PostgreSQL."""

from visto.db.ids import new_id
from visto.db.paging import Page, Paging
from visto.db.prepared import Prepared
from visto.db.signals import SignalKind
from visto.db.store import Store
from visto.db.transaction import Tx

__all__ = ["Page", "Paging", "Prepared", "SignalKind", "Store", "Tx", "new_id"]
