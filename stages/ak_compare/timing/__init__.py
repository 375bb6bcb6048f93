"""Judging timing samples."""
