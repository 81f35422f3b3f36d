"""Carries out approved writes: claim, call, record. It also expires what nobody decided."""

from visto.approvals.execution.executor import Executor

__all__ = ["Executor"]
