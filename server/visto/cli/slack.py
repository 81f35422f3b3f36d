"""`visto slack-manifest`."""

import json

import click
from pydantic import TypeAdapter

from visto.config.values import BaseUrl
from visto.notify.slack_app.setup import manifest


@click.command("slack-manifest")
@click.option(
    "--url", help="Visto's public address, for signed requests. Without it, the app uses Socket Mode."
)
def slack_manifest(url: str | None) -> None:
    """Print the manifest from which Slack makes the app."""
    if url is not None:
        try:
            url = TypeAdapter(BaseUrl).validate_python(url)
        except ValueError:
            url = ""
        if not (url and url.startswith("https://")):
            raise click.ClickException('Slack needs an HTTPS address such as "https://chat.example.com".')
    click.echo(json.dumps(manifest(url), indent=2))
