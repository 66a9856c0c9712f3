"""Embeddings on disk, by model and text, shared by all tasks and runs."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import numpy as np
from huggingface_hub import cached_assets_path, constants

from ..errors import InputError
from .splits import Array

FORMAT_VERSION = 1
Embedder = Callable[[list[str]], Iterator[tuple[Array, Array]]]


def cached_embeddings(model: str, texts: Sequence[str], embed: Embedder) -> Array:
    """A row for each text. `embed` yields indices and vectors for those that are new.

    `model` must name all that changes a vector. Each batch is stored as it comes, so a killed run
    loses no work.
    """
    folder = cached_assets_path(
        "cem-ord", "embeddings", f"v{FORMAT_VERSION}", assets_dir=constants.HF_ASSETS_CACHE
    )
    path = folder / f"{_key(model).hex()[:32]}.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=600)) as database:
            vectors = _fetch_or_embed(database, list(dict.fromkeys(texts)), embed)
    except sqlite3.Error as error:
        raise InputError(
            f"The embedding cache {path} cannot be used: {error}. Delete it, or set "
            "HF_ASSETS_CACHE to another folder."
        ) from error
    return np.stack([vectors[text] for text in texts])


def _fetch_or_embed(
    database: sqlite3.Connection, texts: list[str], embed: Embedder
) -> dict[str, Array]:
    database.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
    vectors = {}
    for text in texts:
        for (stored,) in database.execute(
            "SELECT vector FROM vectors WHERE text = ?", [_key(text)]
        ):
            vectors[text] = np.frombuffer(stored, "<f4")
    new = [text for text in texts if text not in vectors]
    for indices, rows in embed(new) if new else ():
        batch = {new[index]: row.astype("<f4") for index, row in zip(indices, rows, strict=True)}
        with database:
            database.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
                [(_key(text), row.tobytes()) for text, row in batch.items()],
            )
        vectors |= batch
    return vectors


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
