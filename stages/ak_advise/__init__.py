"""ak-advise: attach a model's observations to the changes. The only stage that uses the network."""
