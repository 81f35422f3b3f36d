"""What keeps the suite fast, and which tests `make quick` runs."""

import gc
import inspect
import os

import pytest
import sqlalchemy as sa

_SLOW_FIXTURES = {"visto", "postgresql", "installation", "simulate", "browser"}
_SLOW_MODULES = ("subprocess", "tests.cast.commands", "tools.drill", "visto.testing.server")


class CompiledStatements(dict):
    """SQLAlchemy's cache is for one engine, and each test has new ones. This is for one kind of database."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


@pytest.fixture(scope="session", autouse=True)
def compile_each_statement_once():
    compiled = CompiledStatements()

    @sa.event.listens_for(sa.Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=compiled)


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: needs no server, subprocess or browser; set by itself")
    config.addinivalue_line("markers", "slow: not for `make quick`, although it runs in process")
    gc.set_threshold(20_000)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection walks all the modules and tests.


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # Some tests wait on real time, and would leave a core idle.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow = {module for module in {item.module for item in items} if _starts_something(module)}
    for item in items:
        params = item.callspec.params if hasattr(item, "callspec") else {}
        needs = {*item.fixturenames, params.get("database")}
        if not (item.module in slow or needs & _SLOW_FIXTURES or item.get_closest_marker("slow")):
            item.add_marker("quick")


def _starts_something(module):
    """Whether it has imported a way to start a server or a process."""
    sources = filter(None, map(inspect.getmodule, vars(module).values()))
    return any(source.__name__.startswith(_SLOW_MODULES) for source in sources)
