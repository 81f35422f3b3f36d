"""Gets the encoder ready for a server: loads the model that is at hand, or fetches it meanwhile."""

import asyncio
import logging
import os
import sys
from functools import cache
from pathlib import Path
from threading import Lock

from visto.config import Config
from visto.i18n import caches
from visto.knowledge.meaning import model_files
from visto.knowledge.meaning.encoder import Encoder
from visto.knowledge.meaning.model_files import NoModel

_RETRY_SECONDS = 3600
_BY_SPELLING = "Messages are matched by spelling"

log = logging.getLogger("visto")
_loading = Lock()


def encoder_at_hand(config: Config) -> Encoder | None:
    """It takes a second the first time. A process has one, however many apps it runs."""
    if config.server.matching == "spelling" or not (folder := model_files.at_hand(config.model_folder)):
        return None
    with _loading:
        return _load(folder)


@caches.keep
@cache
def _load(folder: Path) -> Encoder:
    return Encoder(folder)


async def load(config: Config) -> Encoder | None:
    """The encoder, if it can be had without the network."""
    own = config.model_folder
    try:
        if own and not model_files.at_hand(own):
            await _fetch("--from", str(own))
        return await asyncio.to_thread(encoder_at_hand, config)
    except NoModel as error:
        log.warning("%s. %s", _BY_SPELLING, error)
        return None


def say_if_missing(config: Config) -> None:
    if is_missing(config):
        log.warning("%s, since the model is missing. Run `visto download`, and restart.", _BY_SPELLING)


def is_missing(config: Config) -> bool:
    return config.server.matching == "meaning" and not model_files.at_hand(None)


async def download() -> None:
    """Returns once the model is at hand, however long the network is away."""
    log.warning("%s until the model for matching by meaning is downloaded (220 MB, once).", _BY_SPELLING)
    while True:
        try:
            return await _fetch()
        except NoModel as error:
            log.warning("%s. %s It will be tried again in an hour.", _BY_SPELLING, error)
            await asyncio.sleep(_RETRY_SECONDS)


async def _fetch(*arguments: str) -> None:
    """In a process of its own, since preparing the model takes a gigabyte for a moment."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "visto", "download", *arguments),
        env=os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1"},
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        _, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise NoModel(last_line.removeprefix("Error: ") or "Preparing the model was interrupted.")
