"""Phone numbers as people write them."""

import re
import unicodedata

_WRITTEN = re.compile(r"\(?(?:\+|00)([\d\s()./\u2010-\u2015-]{6,40})")


def as_e164(text: str) -> str | None:
    """None without a country code, since a visitor's language does not tell their country."""
    import phonenumbers

    # A phone's address book wraps a copied number in invisible direction marks.
    visible = "".join(character for character in text[:100] if unicodedata.category(character) != "Cf")
    if not (written := _WRITTEN.fullmatch(visible.strip())):
        return None
    try:
        number = phonenumbers.parse("+" + re.sub(r"\D", "", written[1].replace("(0)", "")))
    except phonenumbers.NumberParseException:
        return None
    is_whole = (
        phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    )
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if is_whole else None
