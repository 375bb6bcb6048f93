"""ak-diff: what changed between a base and the checkout."""
