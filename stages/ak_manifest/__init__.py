"""The manifest and the policy: loading, globs, ownership and the group graph."""
