import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from babel.messages.pofile import read_po, write_po
from playwright.sync_api import expect

DOCS = Path(__file__).parents[2] / "docs" / "languages.md"
LAUNCHER = {
    "de": "Chat öffnen",
    "es": "Abrir el chat",
    "fr": "Ouvrir le chat",
    "it": "Apri la chat",
    "en": "Open chat",
}
PORTUGUESE = {
    "Open chat": "Abrir conversa",
    "Send": "Enviar mensagem",
    "Waiting for the team": "À espera da equipa",
}


def prefers(*languages):
    return f"Object.defineProperty(navigator, 'languages', {{ value: {list(languages)} }})"


def test_the_browsers_language_is_matched_whatever_its_spelling(site):
    for given, language in [
        (["de"], "de"),
        (["de-AT"], "de"),
        (["es-419"], "es"),
        (["fr_CA"], "fr"),
        (["IT"], "it"),
        (["pt-BR"], "en"),
        (["pt-BR", "es"], "es"),
    ]:
        expect(site.visit(script=prefers(*given)).launcher).to_have_accessible_name(LAUNCHER[language])
    expect(site.visit(script=prefers("de"), language="fr_CA").launcher).to_have_accessible_name(
        LAUNCHER["fr"]
    )


@pytest.mark.browser_context_args(locale="de-AT")
def test_labels_and_outcomes_follow_the_visitor_not_the_approver(site, maya):
    chat = site.visit().say("Erstattung").submit(order_id="48213", amount="12,50")
    expect(chat.wait_for("pending")).to_contain_text("Wartet auf das Team")

    chat.say("¿Cuánto tarda el envío de mi pedido?")
    expect(chat.composer).to_have_accessible_name("Mensaje")
    expect(chat.request()).to_contain_text("Retirar")

    site.call("setLanguage", "fr")
    expect(chat.send).to_have_accessible_name("Envoyer")
    expect(chat.say("48213").messages("agent").last).to_have_attribute("lang", "fr")
    maya.approve(maya.pending())
    expect(chat.outcome).to_have_attribute("lang", "fr")
    expect(chat.outcome).to_contain_text(re.compile(r"Remboursement.*12,50\s€"))


def test_a_sixth_language_takes_one_catalog_and_no_code(site, visto, maya, tmp_path):
    commands = re.search(r"```sh\n(.+?)```", DOCS.read_text(), re.DOTALL)[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    (file,) = tmp_path.glob("locales/pt/*")
    with file.open("rb") as lines:
        catalog = read_po(lines)
    for english, portuguese in PORTUGUESE.items():
        catalog[english].string = portuguese
    (outcome,) = [entry for entry in catalog if str(entry.id).startswith("Your request was approved and has")]
    outcome.string = outcome.id.replace(
        "Your request was approved and has been carried out", "Pedido concluído"
    )
    with file.open("wb") as lines:
        write_po(lines, catalog)
    visto.restart({"server.locales": str(tmp_path / "locales"), "agents.support.languages": ["pt", "en"]})

    chat = site.visit(script=prefers("pt-BR"))
    expect(chat.launcher).to_have_accessible_name("Abrir conversa")
    chat.say("Refund").submit(order_id="48213", amount="12,50")
    expect(chat.wait_for("pending")).to_contain_text("À espera da equipa")
    expect(chat.send).to_have_accessible_name("Enviar mensagem")
    expect(chat.composer).to_have_accessible_name("Message")
    maya.approve(maya.pending())
    expect(chat.outcome).to_contain_text(re.compile(r"Pedido concluído.*€\s12,50"))
