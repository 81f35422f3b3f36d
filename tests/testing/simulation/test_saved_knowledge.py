from visto.db import Store
from visto.db.tables import SavedAnswer
from visto.knowledge.answers import Answer
from visto.knowledge.site import stored

SITE = "http://127.0.0.1:9/help/"
"""Nothing asks it: both commands read only what is stored."""
SCRIPT = """
[[conversations]]
name = "taught"
turns = [
  { say = "Do you wrap gifts?", expect.text = "Yes, in paper." },
  { say = "Which bulb fits?", expect.text = "Any E27." },
]
"""


def teach(tx):
    own = {"questions": ["Do you wrap gifts?"], "text": "Yes, in paper.", "author": "maya@example.com"}
    tx.insert(SavedAnswer, id="1", agent="support", at=tx.now, **own)
    crawl = stored.Crawl({SITE: [Answer(("Which bulb fits?",), "Any E27.", "en", url=SITE)]})
    stored.record(tx, stored.locked(tx, SITE), crawl, stored.as_rows(crawl), ["support"])


def test_simulate_and_check_include_saved_answers_and_stored_sites(tmp_path, command):
    (tmp_path / "visto.toml").write_text(f'[agents.support]\nknowledge = ["{SITE}"]\n')
    (tmp_path / "script.toml").write_text(SCRIPT)
    options = ("-c", tmp_path / "visto.toml")
    environment = {"VISTO_DATABASE": f"sqlite:///{tmp_path / 'real.db'}"}
    with Store(environment["VISTO_DATABASE"]) as store:
        store.write_now(teach)
    played = command("simulate", tmp_path / "script.toml", "-v", *options, env=environment).output
    assert "1 passed, 0 failed" in played
    checked = command("check", *options, env=environment).output
    assert "answers 2" in checked and "saved in the inbox: answers 1, wordings 0" in checked
