"""ak-receipt: fold the events of one or more runs into a verdict."""
