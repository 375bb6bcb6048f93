"""ak-mutate: build a corpus from the user's repository."""
