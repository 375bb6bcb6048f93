"""ak-report: show a document to people or to CI."""
