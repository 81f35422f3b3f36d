"""Fills a form of the widget or the inbox with Python values, as a person would."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from playwright.sync_api import FilePayload, Locator, expect

from visto.testing.files import File, is_file, name_and_content
from visto.testing.locating import PATIENCE, find, texts, values
from visto.testing.waiting import Missing, keep_trying

Fields = Mapping[str, Any]

_NAMED = "[name]:not([type=hidden], details)"
_OPTIONS = "select => [...select.options].map((option) => [option.value, option.text])"
_BOXES = "picks => picks.map((pick) => [pick.querySelector('input').value, pick.ariaLabel])"


class Form:
    """`patiently` runs an attempt until it stops raising `Missing`."""

    def __init__(
        self, root: Locator, prefix: str = "", patiently: Callable[[Callable[[], Any]], Any] = keep_trying
    ) -> None:
        self._root, self._prefix, self._patiently = root, prefix, patiently

    def fill(self, fields: Fields) -> None:
        __tracebackhide__ = True
        # What a list offers may depend on the other fields.
        for name in sorted(fields, key=lambda name: isinstance(fields[name], list | tuple | Mapping)):
            self._set(self._root, self._prefix + name, fields[name])

    def tick(self, label: str, fields: Fields) -> None:
        __tracebackhide__ = True
        picks = find(self._root, "pick")
        at = self._patiently(lambda: _position(label, picks.evaluate_all(_BOXES), "The form", partly=True))
        self._tick(picks.nth(at), fields)

    def _set(self, scope: Locator, path: str, value: Any) -> None:
        __tracebackhide__ = True
        field = scope.locator(f'{_NAMED}[name="{path}"]').first
        group = scope.locator(f'fieldset[data-path="{path}"]').first
        below = scope.locator(f'{_NAMED}[name^="{path}."]')

        def present() -> Locator:
            for found in (group, field, below):
                if found.count():
                    return found
            raise Missing(f'The form has no field "{self._short(path)}". {self._known(scope, path)}')

        if (found := self._patiently(present)) is field:
            self._set_one(field, path, value)
        elif found is group and group.locator("> div > [data-testid=row-add]").count():
            self._set_rows(group, path, _items(value))
        elif found is group and not group.locator("> .parts").count():
            self._set_ticks(group, path, _items(value))
        elif found is below and (rows := scope.locator(f'[name^="{path}.#"]')).count():
            self._set_numbered_rows(scope, rows, path, _items(value))
        else:
            self._set_object(scope, path, value)

    def _set_one(self, field: Locator, path: str, value: Any) -> None:
        __tracebackhide__ = True
        name, kind = self._short(path), field.evaluate("field => field.hidden ? 'file' : field.type")
        if kind == "file" or is_file(value) or any(map(is_file, _items(value))):
            if not all(map(is_file, _items(value))):
                raise TypeError(f'"{name}" takes a Path, a (name, bytes) pair or photo(), not {value!r}.')
            chooser = field.locator("..")
            self._patiently(partial(_needs, find(chooser, "attach"), f'"{name}" takes no file.'))
            attach(chooser, *_items(value))
        elif isinstance(value, Mapping) or (isinstance(value, list | tuple) and kind != "textarea"):
            raise TypeError(f'"{name}" takes one value, not {value!r}.')
        elif kind == "select-one":
            at = self._patiently(lambda: _position(_text(value), field.evaluate(_OPTIONS), f'"{name}"'))
            field.select_option(index=at)
        elif kind == "checkbox":
            if not isinstance(value, bool):
                raise TypeError(f'"{name}" takes True or False, not {value!r}.')
            field.set_checked(value)
        else:
            field.fill("\n".join(map(_text, _items(value))))
            field.dispatch_event("change")  # As on leaving it. Other fields' choices may depend on it.

    def _set_object(self, scope: Locator, path: str, value: Any) -> None:
        __tracebackhide__ = True
        if not isinstance(value, Mapping):
            known = self._known(scope, f"{path}.")
            raise TypeError(f'"{self._short(path)}" takes a dict of fields, not {value!r}. {known}')
        for name, inner in value.items():
            self._set(scope, f"{path}.{name}", inner)

    def _set_rows(self, group: Locator, path: str, items: Sequence[Any]) -> None:
        __tracebackhide__ = True
        rows = group.locator("> div > .parts")
        for _ in range(rows.count()):
            rows.first.locator("> [data-testid=row-remove]").click()
        for item in items:
            group.locator("> div > [data-testid=row-add]").click()
            self._set_object(rows.last, path, item)

    def _set_numbered_rows(self, scope: Locator, rows: Locator, path: str, items: Sequence[Any]) -> None:
        """The inbox's editor has a fixed number of rows, and leaves out the empty ones."""
        __tracebackhide__ = True
        room = len({name.removeprefix(f"{path}.").partition(".")[0] for name in values(rows, "name")})
        if len(items) > room:
            raise AssertionError(f'"{self._short(path)}" has {room} rows. Each saved edit adds one.')
        rows.evaluate_all("all => all.forEach((field) => { field.value = '' })")
        for at, item in enumerate(items):
            self._set(scope, f"{path}.#{at}", item)

    def _set_ticks(self, group: Locator, path: str, items: Sequence[Any]) -> None:
        __tracebackhide__ = True
        picks, name = group.locator("> div > [data-testid=pick]"), self._short(path)

        def wanted() -> dict[int, Fields]:
            if not (options := picks.evaluate_all(_BOXES)):
                raise Missing(f'"{name}" offers nothing: {" ".join(texts(group.locator(".hint")))}')
            key = values(picks.locator("input").first, "name")[0].removeprefix(f"{path}.")
            found: dict[int, Fields] = {}
            for item in items:
                rest = {**item} if isinstance(item, Mapping) else {key: item}
                if key not in rest:
                    raise TypeError(f'Each item of "{name}" needs "{key}", which {item!r} lacks.')
                if (at := _position(_text(rest.pop(key)), options, f'"{name}"')) in found:
                    raise ValueError(f'"{name}" can have "{options[at][1]}" only once.')
                found[at] = rest
            return found

        chosen = self._patiently(wanted) if items else {}
        for at, pick in enumerate(picks.all()):
            if at in chosen:
                self._tick(pick, chosen[at])
            else:
                pick.locator("input").first.uncheck()

    def _tick(self, pick: Locator, fields: Fields) -> None:
        __tracebackhide__ = True
        (box := pick.locator("input").first).check()
        self._set_object(pick, (box.get_attribute("name") or "").rpartition(".")[0], fields)

    def _short(self, path: str) -> str:
        return path.removeprefix(self._prefix)

    def _known(self, scope: Locator, path: str) -> str:
        """The fields beside this one."""
        start = path[: path.rfind(".") + 1]
        paths = [*values(scope.locator(_NAMED), "name"), *values(scope.locator("[data-path]"), "data-path")]
        names = {one.removeprefix(start).partition(".")[0]: None for one in paths if one.startswith(start)}
        return f"There are: {', '.join(names) or 'none'}."


def fill(form: Locator, fields: Fields) -> None:
    __tracebackhide__ = True
    Form(form).fill(fields)


def attach(within: Locator, *files: File) -> None:
    named = map(name_and_content, files)
    chosen = [
        FilePayload(name=name, mimeType="application/octet-stream", buffer=data) for name, data in named
    ]
    with within.page.expect_file_chooser() as chooser:
        find(within, "attach").click()
    chooser.value.set_files(chosen)
    expect(within.locator("input[type=file]")).to_have_value("", timeout=PATIENCE)  # It has taken them.


def _position(wanted: str, options: list[list[str]], owner: str, *, partly: bool = False) -> int:
    """Of the option with that value, or else with that label."""
    places = [at for part in (0, 1) for at, option in enumerate(options) if option[part] == wanted]
    places += [at for at, (_, label) in enumerate(options) if partly and wanted.lower() in label.lower()]
    if places:
        return places[0]
    known = [f'"{value}"' + (f" ({label})" if label != value else "") for value, label in options if value]
    note = "".join(f" {label}" for _, label in options)
    there_are = f"There are: {', '.join(known)}." if known else f"It offers none.{note}"
    raise Missing(f'{owner} has no choice "{wanted}". {there_are}')


def _needs(found: Locator, otherwise: str) -> None:
    if not found.count():
        raise Missing(otherwise)


def _items(value: Any) -> Sequence[Any]:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) and not is_file(value) else [value]


def _text(value: object) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise TypeError(f"This field takes plain values, not {value!r}.")
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
