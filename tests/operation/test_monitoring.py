import httpx2
from prometheus_client.parser import text_string_to_metric_families


def scrape(visto, member):
    return httpx2.get(f"{visto.url}/metrics", headers={"Authorization": f"Bearer {member.token}"})


def samples(response):
    families = text_string_to_metric_families(response.text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_metrics_count_what_waits_and_what_happened(database, visto, maya, visitor, refund):
    visto.clock.advance("1h")
    before = samples(scrape(visto, maya))
    maya.approve(refund)
    visitor.outcome(refund)
    after = samples(scrape(visto, maya))

    assert [now["visto_approvals", "support", "pending"] for now in (before, after)] == [1, 0]
    assert 3600 <= before["visto_oldest_approval_seconds", "support", "pending"] < 3700
    assert after["visto_sockets", "support"] == 1
    for counter in (
        ("visto_call_seconds_count", "support"),
        ("visto_approval_steps_total", "support", "approved"),
    ):
        assert after[counter] == before.get(counter, 0) + 1


def test_metrics_need_a_token_that_may_audit_and_keep_to_its_agents(visto, vera, refund):
    limited = visto.member("hal@example.com", "editor", ["helper"])

    assert httpx2.get(f"{visto.url}/metrics").status_code == 401
    assert scrape(visto, vera).status_code == 403
    assert 'agent="helper"' in scrape(visto, limited).text
    assert 'agent="support"' not in scrape(visto, limited).text


def test_the_health_check_needs_no_token(visto):
    assert httpx2.get(f"{visto.url}/healthz").json() == {"status": "ok"}
