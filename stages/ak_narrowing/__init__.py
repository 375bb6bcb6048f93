"""Source analysis and the impact map, for recording and planning."""
