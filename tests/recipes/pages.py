"""Takes the recipes from the docs."""

import re
from pathlib import Path

from visto.testing import Visto

DOCS = Path(__file__).parents[2] / "docs"
STRIPE_KEY = "sk_test_recipes"
ANN, JOANN = "ann@example.com", "joann@example.com"


def block(page, language, heading=None):
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    section = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0] if heading else text
    [code] = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    return code


def serve(page, folder, heading=None):
    (folder / "visto.toml").write_text(block(page, "toml", heading), encoding="utf-8")
    return Visto(folder / "visto.toml", environment={"STRIPE_KEY": STRIPE_KEY})


def signed_in(visto, email=ANN):
    return visto.visitor(identity=visto.identity(email, email=email))


def settled(member, approval):
    return member.wait_for(member.approve(approval), "succeeded", "failed", "paused")


def offered(visitor, action, field, **given):
    """The form's choices for a field, as {value: label}."""
    choices = visitor.choices(action, **given)["fields"].get(field, {}).get("choices", [])
    return {choice["value"]: choice["label"] for choice in choices}
