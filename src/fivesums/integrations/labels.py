"""Keys as Prometheus labels: always text, and never the same for two keys."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any

# Tells apart keys that read alike, such as 7 and "7".
EXACT_LABEL = "key_repr"


def label_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    text = value.isoformat() if isinstance(value, date) else str(value)
    return text.encode(errors="backslashreplace").decode()  # one lone surrogate would fail a scrape


def key_labels(keys: Sequence[Any], names: Sequence[str]) -> list[dict[str, str]]:
    """A tuple as long as several names gives a part to each; other keys fill the first."""
    texts = [_texts(key, len(names)) for key in keys]
    uses = Counter(texts)
    labels = [dict(zip(names, text, strict=True)) for text in texts]
    for key, text, own in zip(keys, texts, labels, strict=True):
        if uses[text] > 1 and key != (text if len(names) > 1 else text[0]):
            own[EXACT_LABEL] = ascii(key)
    return labels


def _texts(key: Any, width: int) -> tuple[str, ...]:
    is_split = width > 1 and isinstance(key, tuple) and len(key) == width
    return tuple(map(label_text, key if is_split else (key, *[None] * (width - 1))))
