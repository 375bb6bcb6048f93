"""ak-run: execute a plan, and report each step as an event."""
