from shop.money import as_text, with_tax


def test_tax_is_added():
    assert with_tax(1000, 20) == 1200


def test_cents_have_two_digits():
    assert as_text(1205) == "12.05"


def test_zero_is_shown():
    assert as_text(0) == "0.00"
