"""Checks an agent's claims that something was done. It needs no database, model or encoder.

An agent's owner fills an `Evidence`. `checked` then takes the false sentences out of a whole text, and
`CheckedPieces` out of one that is streamed.
"""

from visto.agent.claims.checking import CheckedPieces, checked
from visto.agent.claims.evidence import Deed, Evidence, Unfounded

__all__ = ["CheckedPieces", "Deed", "Evidence", "Unfounded", "checked"]
