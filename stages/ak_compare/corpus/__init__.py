"""Judging the trials of a corpus against its oracle."""
