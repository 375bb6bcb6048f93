import unittest

from cart import subtotal


class Cart(unittest.TestCase):
    def test_counts(self):
        self.assertEqual(subtotal([("1.25", 2), ("0.50", 1)]), 300)
