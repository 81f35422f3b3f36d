"""Reads visto.toml, and reports every fault with its file, key and fix."""

import os
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from visto.config.checks import config_faults
from visto.config.remainder import Remainder
from visto.config.root import Config
from visto.config.values import NO_CATALOG, Fault, KeyFaults
from visto.i18n.catalogs import Catalogs, read_locales, trying, use_locales

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}")
_MESSAGES = {
    "missing": "missing. Add it",
    "too_short": "empty. Give at least one",
    "dict_type": "write a table",
    "model_type": "write a table",
    "list_type": "write a list, in square brackets",
    "string_type": "write a string, in quotes",
}


class ConfigError(Exception):
    def __init__(self, file: Path | str, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        super().__init__("\n".join(": ".join(filter(None, (str(file), *fault))) for fault in self.faults))


def load(file: Path, environment: Mapping[str, str] = os.environ) -> Config:
    return build(read(file), file, environment)


def read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise ConfigError(file, [Fault("", "no such file. Write one with `visto init`")]) from None
    except UnicodeDecodeError:
        raise ConfigError(file, [Fault("", "not UTF-8. Save it with that encoding")]) from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(file, [Fault("", str(error))]) from None


def build(given: dict[str, Any], file: Path, environment: Mapping[str, str]) -> Config:
    """Validate settings as if they had been read from `file`."""
    config, faults = examine(given, file, environment)
    if faults or not config:
        raise ConfigError(file, faults)
    return config


def examine(
    given: dict[str, Any], file: Path, environment: Mapping[str, str]
) -> tuple[Config | None, list[Fault]]:
    """Every fault, and the configuration without the parts that could not be read.

    Its catalogs are put into use, unless they have a fault.
    """
    locales = locales_folder(given, file, environment)
    catalogs, faults = read_locales(locales, {}) if locales else ({}, [])
    if locales and not faults:
        use_locales(locales, catalogs)
    return examine_with(catalogs, faults, given, file, environment)


def locales_folder(given: dict[str, Any], file: Path, environment: Mapping[str, str]) -> Path | None:
    name = server.get("locales") if isinstance(server := given.get("server"), dict) else None
    unset: list[Fault] = []
    name = expand(name, (), environment, unset)
    return file.resolve().parent / name if isinstance(name, str) and not unset else None


def examine_with(
    catalogs: Catalogs,
    their_faults: list[str],
    given: dict[str, Any],
    file: Path,
    environment: Mapping[str, str],
) -> tuple[Config | None, list[Fault]]:
    """Like `examine`, with catalogs that are read already. It changes nothing for a running server."""
    if str(folder := file.resolve().parent) not in sys.path:
        sys.path.append(str(folder))  # For handlers that lie beside the file.
    if (database := environment.get("VISTO_DATABASE")) and isinstance(given.get("server", {}), dict):
        given = {**given, "server": {**given.get("server", {}), "database": database}}
    unset: list[Fault] = []
    remainder = Remainder(expand(given, (), environment, unset))
    remainder.leave_out(unset)
    with trying(catalogs):
        config = _validate(remainder)
    if config:
        config._folder = folder
        remainder.add(config_faults(config))
    # Do not also report a language as missing when its catalog is faulty.
    faults = [one for one in remainder.faults if not (their_faults and one.message.startswith(NO_CATALOG))]
    return config, [*(Fault("server.locales", fault) for fault in their_faults), *faults]


def _validate(remainder: Remainder) -> Config | None:
    while True:
        try:
            return Config.model_validate(remainder.given)
        except ValidationError as error:
            if not remainder.leave_out([*faults_in(error)]):
                return None


def faults_in(error: ValidationError) -> Iterator[Fault]:
    for found in error.errors():
        key = [str(step) for step in found["loc"] if step != "[key]"]
        cause = found.get("ctx", {}).get("error")
        if isinstance(cause, KeyFaults):
            yield from (Fault(".".join([*key, fault.key]), fault.message) for fault in cause.faults)
        else:
            yield Fault(".".join(key), str(cause or _MESSAGES.get(found["type"], found["msg"])))


def expand(value: Any, key: tuple[str, ...], environment: Mapping[str, str], unset: list[Fault]) -> Any:
    def variable(match: re.Match[str]) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if name not in environment:
            fix = f"Set it, or write $${{{name}}} for the text itself"
            unset.append(Fault(".".join(key), f"the environment variable {name} is not set. {fix}"))
        return environment.get(name, "")

    if isinstance(value, dict):
        return {name: expand(item, (*key, name), environment, unset) for name, item in value.items()}
    if isinstance(value, list):
        return [expand(item, key, environment, unset) for item in value]
    return _VARIABLE.sub(variable, value) if isinstance(value, str) else value


def unexpanded(message: str, given: dict[str, Any], environment: Mapping[str, str]) -> str:
    """With `${NAME}` in place of each value from the environment that could be a secret."""
    for _, name in _VARIABLE.findall(repr(given)):
        if len(value := environment.get(name, "")) >= 8:
            message = message.replace(value, f"${{{name}}}")
    return message
