import pytest

from gensim_eco.files.cells import Formatted, as_text


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (7, "000", "007"),
        (12345, "000", "12345"),
        (21341234, r"00000\-0000", "02134-1234"),
        (12345678, '000"-"00"-"0000', "012-34-5678"),
        (7, "0.00", "7"),
    ],
)
def test_a_mask_of_digits_shows_as_in_the_spreadsheet(value, format, shown):
    assert as_text(Formatted(value, format)) == shown
