"""`visto init` and `visto check`."""

import secrets
import shlex
from importlib.resources import files
from pathlib import Path

import click

from visto.agent.knowledge import KnowledgeError, read_knowledge
from visto.cli.options import config_option
from visto.config import Config, ConfigError, load
from visto.config.values import Fault

_NEXT = """\
Wrote {folder}/visto.toml and {folder}/faq/faq.en.md. Next:

  1. Put your site, your API and its actions in visto.toml, and your answers in faq/.
  2. visto check{flag}
  3. visto member add you@example.com --role owner{flag}
  4. visto serve{flag}
  5. Open the link from step 3, and add this to your pages:
     <script src="http://127.0.0.1:8000/widget.js" data-agent="support" async></script>
  6. Write "Please call me back" in the chat, and decide the request in the inbox."""


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write a starter configuration."""
    targets = {"visto.toml": folder / "visto.toml", "faq.en.md": folder / "faq" / "faq.en.md"}
    for target in targets.values():
        if target.exists():
            raise click.ClickException(
                f"{target} already exists, and was left as it is. Name another folder."
            )
    (folder / "faq").mkdir(parents=True, exist_ok=True)
    targets["visto.toml"].touch(mode=0o600)  # It holds a secret.
    for name, target in targets.items():
        starter = (files("visto.cli") / "starter" / name).read_bytes()
        target.write_bytes(starter.replace(b"NEW_SECRET", secrets.token_urlsafe(32).encode()))
    click.echo(
        _NEXT.format(
            folder=folder, flag="" if folder == Path() else f" -c {shlex.quote(str(targets['visto.toml']))}"
        )
    )


@click.command()
@config_option
def check(file: Path) -> None:
    """Validate the configuration and the knowledge that it names."""
    config = load(file)
    answers = count_answers(config, file)
    click.echo(f"{file} is valid.")
    for name, agent in config.agents.items():
        kind = f"model {agent.model.name}" if agent.model else "guided"
        waiting = sum(action.needs_approval for action in agent.actions.values())
        counts = f"needing approval {waiting}, answers {answers[name]}"
        click.echo(f"  {name} ({kind}): actions {len(agent.actions)}, {counts}")


def count_answers(config: Config, file: Path) -> dict[str, int]:
    counts = {}
    for name, agent in config.agents.items():
        try:
            counts[name] = len(read_knowledge(config.folder, agent.knowledge))
        except KnowledgeError as error:
            raise ConfigError(file, [Fault(f"agents.{name}.knowledge", str(error))]) from None
    return counts
