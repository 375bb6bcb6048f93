import unittest

from money import to_cents


class Money(unittest.TestCase):
    def test_two_decimals(self):
        self.assertEqual(to_cents("12.34"), 1234)
