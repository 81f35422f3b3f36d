"""Starts the `visto` command."""

import gc


def main() -> None:
    gc.disable()  # Importing makes no garbage, and looking for some takes a fifth of the start.
    from visto import cli

    gc.freeze()
    gc.enable()
    cli.main(prog_name="visto")


if __name__ == "__main__":
    main()
