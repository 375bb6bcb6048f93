import unittest

from orders import total


class Orders(unittest.TestCase):
    def test_tax_and_shipping(self):
        self.assertEqual(total([("2.5", 4)], "FR"), 1700)
