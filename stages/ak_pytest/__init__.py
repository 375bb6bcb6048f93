"""Records and selects tests inside the project's interpreter. Standard library and pytest only."""
