"""ak-plan: which groups and tests must run, and why."""
