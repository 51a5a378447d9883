"""The source of every choice that an attacker must not be able to repeat."""

import codecs
import hmac
import secrets

import numpy as np

from ivc_tools.errors import IvcError

LEAST_BYTES = 16


class Secret:
    """A user's key, or else the system's randomness. It is never shown or stored."""

    def __init__(self, key: bytes | None = None) -> None:
        """What an editor adds at either end of a key is no part of it."""
        key = key and key.removeprefix(codecs.BOM_UTF8).strip()
        if key is not None and len(key) < LEAST_BYTES:
            raise IvcError(
                f"a key of under {LEAST_BYTES} bytes can be guessed; "
                "make one with: head -c 32 /dev/urandom | base64"
            )
        self._key, self.lasting = key or secrets.token_bytes(32), key is not None

    def digest(self, purpose: str, subject: str | bytes) -> bytes:
        """HMAC-SHA-256. What it gives for one purpose tells nothing of another's."""
        if isinstance(subject, str):
            subject = subject.encode(errors="surrogatepass")
        return hmac.digest(self._key, purpose.encode() + b"\0" + subject, "sha256")

    def generator(self, purpose: str, subject: str | bytes) -> np.random.Generator:
        return np.random.default_rng(list(self.digest(purpose, subject)))
