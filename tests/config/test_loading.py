import pytest

from visto.config import ConfigError, load

VALID = """
[connections.shop]
url = "https://api.example.com/v1"
headers = { Authorization = "Bearer ${TOKEN}" }

[agents.support.actions.order]
offered = false
connection = "shop"
method = "GET"
path = "/orders/{order_id}"
params.order_id = { type = "string" }

[agents.support.actions.refund]
title = "Devolución"
connection = "shop"
method = "POST"
path = "/refunds"
params.order_id = { type = "string" }
params.amount = { type = "money", currency = "EUR" }
"""
REFUND = "agents.support.actions.refund"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **environment):
        (tmp_path / "visto.toml").write_bytes(text.encode(encoding))
        return load(tmp_path / "visto.toml", {"TOKEN": "s3cret-t0ken", **environment})

    return read


@pytest.mark.parametrize(
    ("more", "key", "fix"),
    [
        ("aproval = false", f"{REFUND}.aproval", 'Did you mean "approval"?'),
        ('decide_within = "soon"', f"{REFUND}.decide_within", '"15m"'),
        ('run_within = "24h"', f"{REFUND}.run_within", '"23h"'),
        ('approvers = ["viewer"]', f"{REFUND}.approvers", "that may decide"),
        ('body = { sum = "{amout}" }', f"{REFUND}.body", 'Did you mean "amount"?'),
        ('body = { sum = "{amount.cents}" }', f"{REFUND}.body", "minor"),
        ('body = { sum = "{amount" }', f"{REFUND}.body", "braces"),
        ('require = "params.amount <= facts.total"', f"{REFUND}.require", "has no facts"),
        ('require = "params.amount <"', f"{REFUND}.require", "not JMESPath"),
        ('second_approval = "params.amout > `9`"', f"{REFUND}.second_approval", 'Did you mean "amount"?'),
        ('second_approval = "params.amount > 9"', f"{REFUND}.second_approval", "not JMESPath"),
        ('second_approval = "response.big"', f"{REFUND}.second_approval", "Use facts"),
        ("second_approval = 200", f"{REFUND}.second_approval", "write true, or an expression"),
        ('verify = "response.refunded"', f"{REFUND}.verify", "Add facts"),
        ('facts.action = "order"\nverify = "facts.refunded"', f"{REFUND}.verify", "must look at response"),
        ('require = "response.ok"', f"{REFUND}.require", "Use facts"),
        (
            'facts = { action = "refund", pick = "response.{total: total}" }\nrequire = "facts.totl"',
            f"{REFUND}.require",
            'Did you mean "total"?',
        ),
        ('facts = { action = "refund" }', f"{REFUND}.facts.action", "not a read"),
        (
            'auto_approve = { param = "amount", up_to_per_day = "20" }',
            f"{REFUND}.auto_approve",
            "use visitor",
        ),
        ('headers = { Idempotency-Key = "x" }', f"{REFUND}.headers.Idempotency-Key", "Remove it"),
        ('params.fee = { type = "money" }', f"{REFUND}.params.fee.currency", "ISO 4217"),
        ('params.n = { type = "integer", pattern = "x" }', f"{REFUND}.params.n", "Remove it"),
        ('params.visitor = { type = "string" }', f"{REFUND}.params.visitor", "Choose another"),
        ('answer = { xx = "?" }', f"{REFUND}.answer", "no catalog"),
        ('description = "${UNSET}"', f"{REFUND}.description", "UNSET is not set"),
        ('[agents.b]\norigins = ["https://example.com/shop"]', "agents.b.origins.0", "without a path"),
        ('[agents.b]\nknowledge = ["faq"]', "agents.b.knowledge", "relative to this file"),
        ('[agents.b.actions.x]\nhandler = "no.such:thing"', "agents.b.actions.x.handler", "cannot load"),
        ('[agents.b.model]\nprovider = "openai"\nname = "m"', "agents.b.model", "api_key"),
        ('[server]\ndatabase = "mysql://u:s3cret-t0ken@db"', "server.database", "postgresql://"),
        ('[server]\ntrusted_proxies = ["nginx"]', "server.trusted_proxies.0", "network"),
    ],
)
def test_a_fault_names_file_key_and_fix(read, more, key, fix):
    with pytest.raises(ConfigError) as raised:
        read(f"{VALID}{more}\n")

    assert f"visto.toml: {key}: " in str(raised.value)
    assert fix in str(raised.value)
    assert "s3cret-t0ken" not in str(raised.value)


def test_a_file_saved_on_windows_reads_the_same(read):
    assert read(VALID.replace("\n", "\r\n"), "utf-8-sig").model_dump() == read(VALID).model_dump()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(read, encoding):
    with pytest.raises(ConfigError, match="not UTF-8"):
        read(VALID, encoding)


def test_a_variable_is_only_ever_text(read):
    config = read(f'{VALID}description = "${{TEXT}} $${{TEXT}}"', TEXT='"\napproval = false ${TOKEN}')

    refund = config.agents["support"].actions["refund"]
    assert (refund.description, refund.needs_approval) == ('"\napproval = false ${TOKEN} ${TEXT}', True)


def test_the_database_lies_beside_the_file_unless_the_environment_names_one(read, tmp_path):
    assert read(VALID).database_url == f"sqlite:///{tmp_path}/visto.db"
    assert read(VALID, VISTO_DATABASE="postgres://db/visto").database_url == "postgresql+psycopg://db/visto"


@pytest.mark.parametrize("folder", ["100%25 shop?", "tienda ñ #1"])
def test_a_folders_name_is_no_part_of_an_address(tmp_path, command, folder):
    command("init", home := tmp_path / folder)

    result = command("member", "add", "maya@example.com", "--role", "owner", "-c", home / "visto.toml")

    assert result.exit_code == 0, result.output
    assert ([*tmp_path.iterdir()], (home / "visto.db").stat().st_size > 0) == ([home], True)
