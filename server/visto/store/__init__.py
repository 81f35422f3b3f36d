"""Tables, transactions and signals, the same on SQLite and PostgreSQL."""

from visto.store.database import Store
from visto.store.ids import new_id
from visto.store.paging import Page, Paging
from visto.store.prepared import Prepared
from visto.store.signals import Topic
from visto.store.transaction import Tx

__all__ = ["Page", "Paging", "Prepared", "Store", "Topic", "Tx", "new_id"]
