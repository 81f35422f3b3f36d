"""A short crash drill on each database, and proof that each of its checks can fail."""

from copy import deepcopy
from dataclasses import replace

from tests.cast.machine import postgresql_cluster
from tools.drill.running import run

CLEAN = {
    "no effect without approval": [],
    "none twice": [],
    "none with other data": [],
    "nothing acknowledged lost": [],
    "one true outcome or a pause": [],
}


def by_one_member(story):
    story.arrivals = [replace(call, path="/twice", body={"amount": 400}) for call in story.arrivals]
    story.clicks = [replace(click, member=0) for click in story.clicks]


def test_a_short_drill_on_sqlite_and_that_each_check_can_fail(tmp_path):
    evidence = run(f"sqlite:///{tmp_path / 'visto.db'}", tmp_path, nodes=1, requests=24, kills=2, seed=1)

    assert (evidence.faults(), len(evidence.stories), evidence.kills) == (CLEAN, 24, 2)

    ref = next(
        ref
        for ref, story in evidence.stories.items()
        if story.effects and story.approvals[0]["state"] == "succeeded"
    )
    for check, tamper in [
        ("no effect without approval", lambda story, _: story.clicks.clear()),
        ("no effect without approval", lambda story, _: by_one_member(story)),
        ("one true outcome or a pause", lambda story, _: story.effects.clear()),
        ("none twice", lambda story, _: story.effects.append(story.effects[0])),
        ("none with other data", lambda story, _: story.arrivals.append(replace(story.effects[0], body={}))),
        ("nothing acknowledged lost", lambda _, chat: chat.transcript.pop(0)),
        ("nothing acknowledged lost", lambda story, _: story.approvals.clear()),
        ("one true outcome or a pause", lambda story, _: story.approvals[0].update(state="failed")),
        ("one true outcome or a pause", lambda story, _: story.told.extend(story.told)),
    ]:
        tampered = deepcopy(evidence)
        tamper(tampered.stories[ref], tampered.chats[0])
        assert tampered.faults()[check], check


def test_a_short_drill_that_kills_two_nodes_and_their_postgresql(tmp_path):
    with postgresql_cluster(durable=True) as cluster, cluster.database() as url:
        evidence = run(url, tmp_path, nodes=2, requests=24, kills=3, seed=1, crash_database=cluster.crash)

    assert (evidence.faults(), len(evidence.stories)) == (CLEAN, 24)
    assert (evidence.kills, evidence.database_kills) == (3, 1)
    assert any(story.effects for story in evidence.stories.values())
