"""ak-discover: derive a manifest from the repository's own metadata, and audit one."""
