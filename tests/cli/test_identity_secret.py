import pytest


@pytest.mark.parametrize(("secret", "is_taken"), [("x", False), ("x" * 31, False), ("x" * 32, True)])
def test_a_secret_that_could_be_guessed_is_refused_with_the_way_to_replace_it(
    command, tmp_path, secret, is_taken
):
    (file := tmp_path / "visto.toml").write_text(f'[agents.support]\nidentity_secret = "{secret}"')
    result = command("check", "-c", file)
    assert (result.exit_code == 0) is is_taken
    assert ("openssl rand -hex 32" in result.output and "your site" in result.output) is not is_taken
