"""What each kind of document has to say: one module for each, named after the kind."""
