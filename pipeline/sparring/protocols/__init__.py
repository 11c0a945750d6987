"""The rules of each kind of debate, one file a protocol."""
