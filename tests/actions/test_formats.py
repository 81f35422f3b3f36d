import pytest

from visto.actions.formats import expected_format
from visto.i18n import words


@pytest.mark.parametrize(
    ("pattern", "sentence"),
    [
        ("^[0-9]{5}$", "Enter 5 digits."),
        (r"\d{4,8}", "Enter 4 to 8 digits."),
        (r"SUB-\d+", "This should look like SUB-1234."),
        (r"^(ORD|INV)-[A-Z]{2}\d{3}(-\d)?$", "This should look like ORD-AB123."),
        (r"(?=.*\d)(?i:x)\w+", "This is not in the expected format."),
    ],
)
def test_a_pattern_is_put_into_words(pattern, sentence):
    assert expected_format(pattern, words("en")) == sentence
