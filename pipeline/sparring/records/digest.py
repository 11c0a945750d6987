import msgspec
import xxhash

_CANONICAL = msgspec.json.Encoder(order="deterministic")


def digest(value: object) -> str:
    """A stable 32-digit fingerprint of anything JSON can hold. Stored runs depend on it never changing."""
    return xxhash.xxh3_128_hexdigest(_CANONICAL.encode(value))
