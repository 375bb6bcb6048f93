"""The documents that stages exchange and people write, as msgspec structs, with their reading and writing."""
