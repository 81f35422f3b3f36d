import pytest

from visto.knowledge.files import read_sources


@pytest.fixture
def source(tmp_path):
    """What a file with this content gives."""

    def source(content, name="faq.md"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        [found] = read_sources(tmp_path, [name])
        return found

    return source


@pytest.fixture
def pairs(source):
    """Each answer's first question and its text. A passage's heading is in brackets."""

    def pairs(content, name="faq.md"):
        found = source(content, name)
        assert not found.is_error, found.faults
        return [
            (f"[{one.questions[0]}]" if one.is_passage else one.questions[0], one.text)
            for one in found.answers
        ]

    return pairs
