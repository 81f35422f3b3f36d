import pytest

from tests.app.conftest import CONFIG


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VISTO_DATABASE", raising=False)
    assert "Next:" in command("init").output
    return command


@pytest.fixture
def try_refund(command):
    return lambda *given: command(
        "try", "support", *given, "-c", CONFIG, env={"SHOP_URL": "https://shop.invalid"}
    )


def test_the_starter_is_valid_and_never_overwrites(run, tmp_path):
    assert "is valid" in run("check").output
    (tmp_path / "visto.toml").write_text("mine")

    assert run("init").exit_code == 1
    assert (tmp_path / "visto.toml").read_text() == "mine"


def test_check_says_what_is_wrong_and_fails(run, tmp_path):
    (tmp_path / "visto.toml").write_text("[agents.support]\nnmae = 'Ana'")

    result = run("check")

    assert result.exit_code == 1
    assert 'visto.toml: agents.support.nmae: unknown key. Did you mean "name"?' in result.output
    assert "visto init" in run("check", "-c", "missing.toml").output


def test_members_are_added_listed_and_removed(run):
    assert "/inbox/" in run("member", "add", " Maya@Example.com", "--role", "owner").output
    omar = ("omar@example.com", "--role", "editor", "--agent", "support", "--password-stdin")
    assert "/inbox/" not in run("member", "add", *omar, input="a long enough password\r\n").output

    assert (
        run("member", "list").output
        == "maya@example.com\towner\tall agents\nomar@example.com\teditor\tsupport\n"
    )
    assert "/inbox/" in run("member", "link", "omar@example.com").output
    run("member", "remove", "omar@example.com")
    assert "omar" not in run("member", "list").output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "maya", "--role", "owner"), "address"),
        (("add", "maya@example.com", "--role", "ownr"), '"owner"'),
        (("add", "maya@example.com", "--role", "editor", "--agent", "suport"), '"support"'),
        (("add", "maya@example.com", "--role", "owner", "--password-stdin"), "characters"),
        (("remove", "nobody@example.com"), "nobody@example.com"),
    ],
)
def test_a_refusal_is_one_line_with_its_cause(run, arguments, cause):
    result = run("member", *arguments, input="short\n")

    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
    assert cause in result.output


def test_a_token_is_printed_alone_once_and_can_be_revoked(run):
    run("member", "add", "maya@example.com", "--role", "owner")

    [token] = run("token", "create", "maya@example.com").output.split()

    listed = run("token", "list").output
    assert token not in listed
    run("token", "revoke", listed.split()[0])
    assert run("token", "list").output == ""


def test_an_empty_team_is_told_how_to_add_a_member(run):
    assert (
        "visto member add maya@example.com --role owner" in run("token", "create", "maya@example.com").output
    )


def test_a_file_that_is_no_database_is_left_alone(run, tmp_path):
    (tmp_path / "visto.db").write_text("my notes")

    assert "not a database" in run("member", "list").output
    assert (tmp_path / "visto.db").read_text() == "my notes"


def test_try_prints_the_call_without_its_credentials(try_refund):
    lines = try_refund("refund", "order_id=48213", "amount=12,50").output.splitlines()

    assert lines[0] == "POST https://shop.invalid/refunds"
    assert "Authorization: Hidden" in lines
    assert lines[-1] == '{"order_id":"48213","amount":12.5}'


@pytest.mark.parametrize(("status", "verdict"), [(201, "succeeded"), (402, "failed"), (502, "uncertain")])
def test_try_judges_a_saved_response(try_refund, tmp_path, status, verdict):
    (saved := tmp_path / "reply.json").write_text('{"id": "re_1"}', "utf-8-sig")

    result = try_refund("refund", "order_id=1", "amount=1", "--response", saved, "--status", status)

    assert f"means {verdict}" in result.output


def test_try_names_what_is_wrong(try_refund):
    assert 'Did you mean "refund"?' in try_refund("refnd").output
    assert "amount: This is required" in try_refund("refund", "order_id=1").output
