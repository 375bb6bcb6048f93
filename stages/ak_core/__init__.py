"""What every stage stands on: Git, the source fingerprint, processes, files and the command line."""

__version__ = "0.1.0"
