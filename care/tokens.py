import hashlib


def token_hash(token: str) -> str:
    """Tokens are random, and too long to guess, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()
