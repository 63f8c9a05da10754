"""Cutting texts into the pieces of the multilingual encoder's vocabulary, with SentencePiece."""

import lzma
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from newsloom.runtime.model_cache import Arrays, unpacked_arrays

PIECES_FILE = Path(__file__).with_name("pieces.model.xz")  # the encoder's own

# Until so many characters have come, making small models costs less than loading the whole one.
FEW_CHARACTERS = 100_000
_LONGEST_PIECE = 16  # characters
_PARTS = "whole", "bare", "bare_ids", "hashes", "ids", "scores"


class Pieces:
    """The whole model takes 60 MB and a third of a second, and most wires have few foreign items.

    A text can only be cut into pieces that occur in it, so a model of just those cuts it the same.
    """

    def __init__(self) -> None:
        self._parts = unpacked_arrays(PIECES_FILE, _PARTS, _unpack)
        self._characters = 0

    def ids_of(self, texts: Sequence[str]) -> list[list[int]]:
        self._characters += sum(map(len, texts))
        if self._characters > FEW_CHARACTERS:
            return list(map(self._whole.encode, texts))
        small, ids = self._model_for(texts)
        return [[ids[place] for place in small.encode(text)] for text in texts]

    @cached_property
    def _whole(self) -> Any:
        return _processor(self._parts["whole"].tobytes())

    @cached_property
    def _bare(self) -> Any:
        return _processor(self._parts["bare"].tobytes())

    def _model_for(self, texts: Sequence[str]) -> tuple[Any, list[int]]:
        """With the whole model's id for each of its pieces."""
        # A piece holds the mark of a space only at its start.
        words = {f"▁{word}" for text in texts for word in self._bare.normalize(text).split("▁")}
        spellings = list(
            {
                word[start:end]
                for word in words
                for start in range(len(word))
                for end in range(start + 1, min(start + _LONGEST_PIECE, len(word)) + 1)
            }
        )
        hashes, known = _hashes(spellings), self._parts["hashes"]
        places = np.searchsorted(known[:-1], hashes)
        found = np.flatnonzero(known[places] == hashes)
        model = _parsed(self._parts["bare"].tobytes())
        for at, score in zip(found, self._parts["scores"][places[found]], strict=True):
            model.pieces.add(piece=spellings[at], score=score)
        ids = np.append(self._parts["bare_ids"], self._parts["ids"][places[found]])
        return _processor(model.SerializeToString()), ids.tolist()


def _unpack() -> Arrays:
    """The bare model keeps the special pieces, and the rarest, by which unknown text is scored."""
    whole = lzma.decompress(PIECES_FILE.read_bytes())
    pieces, bare = _parsed(whole).pieces, _parsed(whole)
    scores = np.array([piece.score for piece in pieces], np.float32)
    is_bare = np.array([piece.type != piece.NORMAL for piece in pieces])
    is_bare[scores.argmin()] = True
    bare.ClearField("pieces")
    bare.pieces.extend(pieces[at] for at in np.flatnonzero(is_bare).tolist())
    hashes, ids = _hashes([piece.piece for piece in pieces]), np.flatnonzero(~is_bare)
    ids = ids[np.argsort(hashes[ids])]
    return {
        "whole": np.frombuffer(whole, np.uint8),
        "bare": np.frombuffer(bare.SerializeToString(), np.uint8),
        "bare_ids": np.flatnonzero(is_bare),
        "hashes": hashes[ids],
        "ids": ids,
        "scores": scores[ids],
    }


def _hashes(spellings: Sequence[str]) -> Any:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, spellings)), np.uint64)


def _parsed(model: bytes) -> Any:
    return import_module("sentencepiece.sentencepiece_model_pb2").ModelProto.FromString(model)


def _processor(model: bytes) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model)
