"""Measures the guided agent on public questions: `python -m tools.measure_matching FOLDER`.

Each question is the first message of a real conversation. docs/knowledge.md says what goes in the folder.
"""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from visto.config import load
from visto.knowledge.meaning import model_files
from visto.testing.simulation.chat import Chat, Stage, set_stage
from visto.testing.simulation.script import Conversation, Move

EXAMPLES = 8
OFF_TOPIC, ASKED_OFF_TOPIC = "xsid_en_de_it", "banking77_en"


class Line(NamedTuple):
    language: str
    topic: str | None
    text: str
    is_example: bool


class Reply(NamedTuple):
    topic: str | None
    answered: set[str]
    offered: set[str]

    @property
    def is_right(self) -> bool:
        return self.answered == {self.topic} - {None}


def read(file: Path) -> list[Line]:
    """Where a file does not mark its examples, they are each topic's first eight lines in a language."""
    seen, lines = Counter[tuple[str, str]](), []
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        seen[row["lang"], row["intent"]] += 1
        is_example = row["use"] == "example" if "use" in row else seen[row["lang"], row["intent"]] <= EXAMPLES
        lines.append(Line(row["lang"], row["intent"], " ".join(row["text"].split()), is_example))
    return lines


def write_agent(folder: Path, examples: Sequence[Line], matching: str) -> dict[str, str]:
    """The examples become headings. Each answer is only a number, which says nothing of its subject.

    It must not begin with "No.", since the agent is more careful with an answer that says yes or no.
    """
    by_topic = defaultdict(list)
    for line in examples:
        by_topic[line.topic or ""].append(f"## {line.text}\n")
    sections = (f"{''.join(headings)}\nNr. {number}\n\n" for number, headings in enumerate(by_topic.values()))
    (folder / f"faq.{examples[0].language}.md").write_text("".join(sections), encoding="utf-8")
    agent = f'[agents.support]\nknowledge = ["faq.{examples[0].language}.md"]\n'
    (folder / "visto.toml").write_text(f'[server]\nmatching = "{matching}"\n{agent}')
    return {str(number): topic for number, topic in enumerate(by_topic)}


async def ask(stage: Stage, line: Line, topics: dict[str, str], headings: dict[str, str]) -> Reply:
    move = Move(say=line.text)
    chat = Chat(
        stage, Conversation.model_construct(name="One question", agent="support", language=line.language)
    )
    replies = [(one.text, one.extras or {}) for one in (await chat.make(move)).replies]
    answered = {topics[text.split()[-1]] for text, extras in replies if "source" in extras}
    labels = [label for _, extras in replies for label in extras.get("choices", ())]
    return Reply(line.topic, answered, {headings[label] for label in labels if label in headings})


def figures(replies: Sequence[Reply]) -> Iterator[tuple[str, float]]:
    if known := [one for one in replies if one.topic]:
        yield "right", fmean(one.is_right for one in known)
        yield "wrong", fmean(bool(one.answered - {one.topic}) for one in known)
        yield "right button", fmean(not one.answered and one.topic in one.offered for one in known)
    if strays := [one for one in replies if not one.topic]:
        yield "off-topic answered", fmean(not one.is_right for one in strays)
    if known and strays:
        yield "overall", fmean(one.is_right for one in replies)


async def measure(name: str, lines: list[Line], strays: list[Line], matching: str) -> None:
    first, questions = lines[0].language, [one for one in lines if not one.is_example]
    examples = [one for one in lines if one.is_example and one.language == first]
    headings = {one.text: one.topic or "" for one in examples}
    trials = {
        name: [one for one in questions if one.language == first],
        f"{name}, other languages": [one for one in questions if one.language != first],
        f"{name}, asked {OFF_TOPIC}": strays,
    }
    with TemporaryDirectory() as folder:
        topics = write_agent(Path(folder), examples, matching)
        async with set_stage(load(Path(folder, "visto.toml"))) as stage:
            for title, asked in trials.items():
                if replies := [await ask(stage, line, topics, headings) for line in asked]:
                    told = ", ".join(f"{what} {share:.1%}" for what, share in figures(replies))
                    print(f"{title} ({len(asked)}): {told}", flush=True)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--matching", type=click.Choice(["meaning", "spelling"]), default="meaning")
def main(folder: Path, names: tuple[str, ...], matching: str) -> None:
    """Measure these files of the folder, or all."""
    sets = {file.stem: read(file) for file in sorted(folder.glob("*.jsonl"))}
    if matching == "meaning":
        model_files.fetch(model_files.cache_folder())
    strays = [line._replace(topic=None) for line in sets.get(OFF_TOPIC, [])]
    for name in names or sets:
        asyncio.run(measure(name, sets[name], strays if name == ASKED_OFF_TOPIC else [], matching))


if __name__ == "__main__":
    main()
