"""The life of an approval, from filing to its one outcome. docs/architecture.md has the table of states."""

from visto.approvals.causes import Why
from visto.approvals.decisions import AlreadyDecided, Resolution, approve, reject, resolve
from visto.approvals.filing import Filed, Terms, confirm, file, withdraw
from visto.approvals.lists import approval_for
from visto.approvals.staff_filing import StaffFiling
from visto.approvals.views import ApprovalView, view

__all__ = [
    "AlreadyDecided",
    "ApprovalView",
    "Filed",
    "Resolution",
    "StaffFiling",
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
