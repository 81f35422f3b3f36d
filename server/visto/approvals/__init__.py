"""The life of an approval, from filing to its one outcome. docs/architecture.md has the table of states."""

from visto.approvals.causes import Why
from visto.approvals.decisions import Resolution, approve, reject, resolve
from visto.approvals.desk import Desk
from visto.approvals.filing import Filed, Terms, file
from visto.approvals.lists import approval_for
from visto.approvals.views import ApprovalView, view
from visto.approvals.visitors import confirm, withdraw

__all__ = [
    "ApprovalView",
    "Desk",
    "Filed",
    "Resolution",
    "Terms",
    "Why",
    "approval_for",
    "approve",
    "confirm",
    "file",
    "reject",
    "resolve",
    "view",
    "withdraw",
]
