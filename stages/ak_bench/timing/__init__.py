"""Timing commands and Python functions, and keeping their samples as baselines."""
