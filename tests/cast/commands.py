"""Runs a `visto` command that serves, as a user would."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

PYTHON = os.environ.get("TESTED_PYTHON", sys.executable)
"""`make wheel` names that of a fresh environment."""
VISTO = [PYTHON, "-m", "visto"]


@contextmanager
def running(*arguments, **environment):
    """It must then stop cleanly, with no traceback and no file left behind."""
    with TemporaryDirectory() as folder:
        with subprocess.Popen(
            [*VISTO, *map(str, arguments)],
            cwd=folder,
            env={**os.environ, "TMPDIR": folder, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                yield process
            finally:
                process.terminate()
                print(log := process.communicate()[1], file=sys.stderr)
        left = [*Path(folder).iterdir()]
        # As uvicorn does, `serve` ends by the signal that asked it to stop.
        is_clean = process.returncode == (-signal.SIGTERM if arguments[0] == "serve" else 0)
        assert (is_clean, "Traceback" in log, left) == (True, False, []), (process.returncode, left)


@contextmanager
def running_demo(*options, **environment):
    """The shop's address and the sign-in link, as printed."""
    with running("demo", "--port", 0, *options, **environment) as process:
        addresses = (line.split()[-1] for line in process.stdout if "http://" in line)
        yield next(addresses), next(addresses)


def refusal_of(*arguments, **environment):
    done = subprocess.run(
        [*VISTO, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr
