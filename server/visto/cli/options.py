"""What the commands share: the configuration file, and errors as one plain line."""

from pathlib import Path
from typing import Any

import click
from sqlalchemy.exc import DBAPIError

from visto.config import ConfigError
from visto.errors import Problem

config_option = click.option(
    "-c",
    "--config",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    default="visto.toml",
    show_default=True,
    help="The configuration file.",
)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ConfigError, Problem) as error:
            raise click.ClickException(str(error)) from None
        except DBAPIError as error:
            raise click.ClickException(f"The database cannot be used: {error.orig}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise click.ClickException(str(error)) from None
