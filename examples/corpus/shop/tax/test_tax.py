import unittest

from tax import percent


class Tax(unittest.TestCase):
    def test_known_country(self):
        self.assertEqual(percent("DE"), 19)
