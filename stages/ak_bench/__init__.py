"""ak-bench: measure corpus trials, or timing samples."""
