"""Measures the matcher: `python -m tools.measure_matching FOLDER`. docs/knowledge.md says what goes in it."""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, median
from time import process_time

from visto.knowledge.files import MAX_ANSWERS
from visto.knowledge.matching import Index, Topic

EXAMPLES = 8


def rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def report(name: str, outcomes: Iterable[bool]) -> None:
    print(f"{name:<34}{fmean(outcomes):>7.1%}")


def accuracy(on_topic: list[dict[str, str]], off_topic: list[dict[str, str]]) -> None:
    texts = defaultdict(list)
    for row in on_topic:
        texts[row["intent"]].append(row["text"])
    index = Index(Topic(topic, each[:EXAMPLES], "en") for topic, each in texts.items())
    questions = [(topic, text) for topic, each in texts.items() for text in each[EXAMPLES:]]
    ranked = [(topic, index.rank(text, "en", 3)) for topic, text in questions]
    judged = [(topic, index.judge(text, "en")) for topic, text in questions]

    print(f"{len(texts)} topics, {len(questions)} questions, {len(off_topic)} off-topic")
    report("Right topic first", (best[:1] == [topic] for topic, best in ranked))
    report("Right topic among three", (topic in best for topic, best in ranked))
    report("Answered rightly", (found.sure == topic for topic, found in judged))
    report("Answered wrongly", (found.sure not in (topic, None) for topic, found in judged))
    report(
        "Not answered, right button offered",
        (not found.sure and topic in found.nearest for topic, found in judged),
    )
    strays = [(row["lang"], index.judge(row["text"], row["lang"]).sure is not None) for row in off_topic]
    report("Off-topic answered", (answered for _, answered in strays))
    report(
        "Off-topic answered, English only", (answered for language, answered in strays if language == "en")
    )


def speed(on_topic: list[dict[str, str]], off_topic: list[dict[str, str]]) -> None:
    """The most answers that an agent can have, all in one language, which is the slowest case."""
    texts = [row["text"] for row in on_topic + off_topic]
    chance = random.Random(0)
    headings = texts + chance.choices(texts, k=MAX_ANSWERS)
    started = process_time()
    index = Index(Topic(number, [heading], "en") for number, heading in enumerate(headings[:MAX_ANSWERS]))
    print(f"Index of {MAX_ANSWERS} topics: {process_time() - started:.2f} s of CPU")
    times = []
    for text in chance.sample(texts, 500):
        started = process_time()
        index.judge(text, "en")
        times.append(process_time() - started)
    print(f"One message, median: {median(times) * 1000:.2f} ms of CPU")


def main(folder: Path) -> None:
    data = rows(folder / "banking77_en.jsonl"), rows(folder / "xsid_en_de_it.jsonl")
    accuracy(*data)
    speed(*data)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
