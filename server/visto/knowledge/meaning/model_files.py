"""Where the encoder's model is kept, and how it is fetched."""

import shutil
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
WEIGHTS, PIECES, PREPARED_WEIGHTS = "model.safetensors", "sentencepiece.bpe.model", "model.bin"
_DIGESTS = {
    WEIGHTS: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
}


class NoModel(Exception):
    """Its text names the cause and the fix."""


def cache_folder() -> Path:
    """Named after the revision, so that vectors of two models are never compared."""
    return user_cache_path("visto") / f"encoder-{REVISION[:12]}"


def is_prepared(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (PREPARED_WEIGHTS, PIECES, "config.json"))


def at_hand(own: Path | None) -> Path | None:
    """The prepared model: in the operator's own folder if that has it, or else in the cache."""
    return next((folder for folder in (own, cache_folder()) if folder and is_prepared(folder)), None)


def fetch(target: Path, source: Path | None = None) -> None:
    """Prepare the model in `target`, from the published files in `source` or else from Hugging Face."""
    from filelock import FileLock

    from visto.knowledge.meaning.conversion import convert

    try:
        target.mkdir(parents=True, exist_ok=True)
        with FileLock(target / ".lock"), TemporaryDirectory(dir=target, prefix=".") as work:
            if is_prepared(target):  # Another process has just done it.
                return
            source = source or _download()
            _verify(source)
            convert(source / WEIGHTS, Path(work))
            shutil.copyfile(source / PIECES, Path(work, PIECES))
            # The weights move last, so that a folder is never taken as prepared when it is half written.
            for file in sorted(Path(work).iterdir(), key=lambda file: file.name == PREPARED_WEIGHTS):
                file.replace(target / file.name)
    except OSError as error:
        raise NoModel(f"The model could not be saved in {target}: {error.strerror or error}.") from None


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        files = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in sorted(_DIGESTS)]
    except Exception as error:  # The hub, its HTTP client and its transfer library each raise their own.
        cause = str(error).strip().partition("\n")[0]
        raise NoModel(f"The model could not be downloaded from Hugging Face: {cause}") from None
    return Path(files[0]).parent


def _verify(folder: Path) -> None:
    for name, digest in _DIGESTS.items():
        if not (folder / name).is_file():
            raise NoModel(f"{folder} has no {name}. Fill it with `visto download {folder}`.")
        if sha256((folder / name).read_bytes()).hexdigest() != digest:
            raise NoModel(f"{folder / name} is not the file of {REPOSITORY} at revision {REVISION}.")
