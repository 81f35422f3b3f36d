"""A change that opens a recipe to strangers is refused."""

import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from tests.recipes.pages import block
from visto.config import ConfigError
from visto.config.loading import build


@pytest.mark.parametrize(
    "change",
    [
        lambda params: params["order"].pop("choices_from"),
        lambda params: params["items"]["of"]["fields"]["line_item_id"].pop("choices_from"),
        lambda params: params["items"]["of"]["fields"].update(order={"type": "string"}),
    ],
    ids=["a typed order", "a typed item", "a typed field beside the item"],
)
def test_a_quote_is_explained_only_if_all_that_names_it_was_picked(change):
    recipe = tomllib.loads(block("woocommerce", "toml"))
    change(recipe["agents"]["support"]["actions"]["refund"]["params"])
    environment = defaultdict(str, dict.fromkeys(("WOO_KEY", "WOO_SECRET", "IDENTITY_SECRET"), "x" * 32))

    with pytest.raises(ConfigError, match="tell anyone"):
        build(recipe, Path("visto.toml"), environment)
