"""Getting the encoder's model, on a machine whose cache does not have it."""

import socket
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests.cast.commands import refusal_of, running
from visto.testing.visitor import Visitor
from visto.testing.waiting import wait_until

FAQ = "## Do you sharpen knives?\n\nYes, for free.\n\n## Can I pay by card?\n\nYes, with any."


@pytest.fixture
def config(tmp_path):
    (tmp_path / "faq.en.md").write_text(FAQ)
    (tmp_path / "visto.toml").write_text('[agents.support]\nknowledge = ["faq.en.md"]\n')
    return tmp_path / "visto.toml"


@pytest.fixture
def offline(tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        yield {
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "HF_HOME": str(tmp_path / "hub"),
            "HF_ENDPOINT": hub,
        }


def ask(server_url, text):
    visitor = Visitor(f"ws{server_url.removeprefix('http')}/ws/support")
    try:
        visitor.hello()
        return visitor.say(text).text
    finally:
        visitor.close()


def url_of(server):
    return server.stdout.readline().split()[4].rstrip(".")


def understands_german(url):
    return "for free" in ask(url, "Können Sie meine Messer schleifen?")


def test_offline_it_serves_by_spelling_and_says_so(config, offline):
    with running("serve", "-c", config, "--port", 0, **offline) as server:
        url = url_of(server)
        assert ask(url, "do you also sharpen knives") == "Yes, for free."
        assert not understands_german(url)
        assert "matched by spelling" in server.stderr.readline()


def test_serve_gets_the_model_in_the_background(config, tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HF_HUB_CACHE": HF_HUB_CACHE}
    with running("serve", "-c", config, "--port", 0, **cache) as server:
        url = url_of(server)
        assert any("now matched by meaning" in line for line in server.stderr)
        assert understands_german(url)


def test_a_folder_with_the_model_needs_no_network(config, offline, command, tmp_path):
    assert "ready" in command("download", tmp_path / "model").output
    config.write_text(f'[server]\nmatching = "model"\n{config.read_text()}')

    with running("serve", "-c", config, "--port", 0, **offline) as server:
        assert understands_german(url_of(server))
    wait_until(lambda: [*Path(offline["XDG_CACHE_HOME"]).rglob("vectors.sqlite")], lambda: "kept vectors")


def test_other_files_than_the_models_are_refused(tmp_path):
    for name in ("model.safetensors", "sentencepiece.bpe.model"):
        (tmp_path / name).write_text("something else")

    assert "is not the file of" in refusal_of("download", tmp_path / "model", "--from", tmp_path)


@pytest.mark.parametrize(("matching", "cause"), [("meening", "no folder"), (".", "does not hold the model")])
def test_a_matching_that_cannot_work_is_a_fault(config, matching, cause):
    config.write_text(f'[server]\nmatching = "{matching}"\n{config.read_text()}')

    assert cause in refusal_of("check", "-c", config)
