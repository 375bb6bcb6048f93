"""Runs tests and learns what each depends on."""
