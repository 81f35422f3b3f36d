"""Has mypy check the columns that are given to `Tx.insert` and `Tx.update`, by name and by type.

Python has no annotation for "any of this class's fields, as keywords".
"""

from collections.abc import Callable

from mypy.nodes import ARG_NAMED_OPT, RefExpr, TypeInfo, Var
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import FunctionLike

_METHODS = {f"visto.db.transaction.Tx.{name}" for name in ("insert", "insert_if_new", "update", "update_if")}


class Columns(Plugin):
    def get_method_signature_hook(self, fullname: str) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _with_columns if fullname in _METHODS else None


def _with_columns(call: MethodSigContext) -> FunctionLike:
    signature, table = call.default_signature, call.args[0][0] if call.args[0] else None
    if not (isinstance(table, RefExpr) and isinstance(table.node, TypeInfo)):
        return signature
    columns = {
        name: symbol.type
        for name, symbol in table.node.names.items()
        if isinstance(symbol.node, Var) and symbol.type and not name.startswith("_")
    }
    return signature.copy_modified(
        arg_types=[*signature.arg_types[:-1], *columns.values()],
        arg_kinds=[*signature.arg_kinds[:-1], *[ARG_NAMED_OPT] * len(columns)],
        arg_names=[*signature.arg_names[:-1], *columns],
    )


def plugin(_version: str) -> type[Plugin]:
    return Columns
