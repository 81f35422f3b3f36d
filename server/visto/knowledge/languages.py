"""Tells the language of the answers whose file does not name one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from visto.i18n import detection, languages
from visto.knowledge.answers import Answer


def with_languages(answers: Sequence[Answer], offered: Sequence[str]) -> list[Answer]:
    """One that is too short to tell gets its file's language, if the others in the file agree on one."""
    known = [*dict.fromkeys([*offered, *languages()])]
    told = {
        one: detection.detect(f"{' '.join(one.questions)} {one.text}", known)
        for one in answers
        if not one.language
    }
    by_file: dict[str | None, Counter[str]] = {}
    for answer, language in told.items():
        by_file.setdefault(answer.file, Counter()).update(filter(None, [language]))

    def language_of(answer: Answer) -> str | None:
        counts = by_file[answer.file]
        usual = [language for language, count in counts.most_common(1) if count >= 0.9 * counts.total()]
        return usual[0] if usual else told[answer]

    return [one if one.language else replace(one, language=language_of(one)) for one in answers]
