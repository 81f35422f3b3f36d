"""Picks the language to start in from what a page or browser prefers."""

from collections.abc import Iterable, Sequence


def negotiate(preferred: Iterable[str], offered: Sequence[str]) -> str:
    """The first preference that is offered, with or without its region; else the first offered."""
    by_tag = {language.lower(): language for language in offered}
    by_base = {language.lower().split("-")[0]: language for language in reversed(offered)}
    for preference in preferred:
        tag = preference.split(";")[0].strip().lower().replace("_", "-")
        base = tag.split("-")[0]
        if match := by_tag.get(tag) or by_tag.get(base) or by_base.get(base):
            return match
    return offered[0]
