"""`visto download`."""

from pathlib import Path

import click

from visto.knowledge.meaning import model_files


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the published files from this folder, and download nothing.",
)
def download(folder: Path | None, source: Path | None) -> None:
    """Fetch and prepare the model that matches messages by meaning."""
    target = folder or model_files.cache_folder()
    if not model_files.is_prepared(target):
        click.echo(f"Getting {model_files.REPOSITORY} (220 MB).")
        try:
            model_files.fetch(target, source)
        except model_files.NoModel as error:
            raise click.ClickException(str(error)) from None
    click.echo(f"The model is ready in {target}.")
    if folder:
        click.echo("To use it, set `matching` under [server] in visto.toml to that folder.")
