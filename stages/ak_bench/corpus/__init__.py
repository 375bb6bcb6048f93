"""Trying the cases of a corpus, with and without selection."""
