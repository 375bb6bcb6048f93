from shop.cart import Cart


def test_items_are_added():
    cart = Cart()
    cart.add(250)
    assert cart.prices == [250]


def test_the_total_rounds_to_the_nearest_cent():
    assert Cart(499, 500).total() == 1199


def test_each_item_has_a_line():
    assert Cart(250, 5).lines() == ["2.50", "0.05"]
