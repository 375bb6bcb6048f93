from shop.money import as_text, with_tax


class Cart:
    def __init__(self, *prices):
        self.prices = list(prices)

    def add(self, cents):
        self.prices.append(cents)

    def total(self):
        return with_tax(sum(self.prices), 20)

    def lines(self):
        return [as_text(cents) for cents in self.prices]
