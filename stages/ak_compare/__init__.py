"""ak-compare: judge measurements against an oracle or a baseline."""
