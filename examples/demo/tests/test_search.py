from shop.search import find


def test_case_does_not_matter():
    assert find(["Green tea", "Coffee"], "TEA") == ["Green tea"]
