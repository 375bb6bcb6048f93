"""ak: the stages, composed in one process."""
