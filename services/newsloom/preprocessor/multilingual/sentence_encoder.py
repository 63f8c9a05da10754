"""The multilingual encoder: paraphrase-multilingual-MiniLM-L12-v2 (Apache License 2.0)."""

import logging
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.errors import UserError
from newsloom.domain.signature import MEANING_SIZE
from newsloom.preprocessor.multilingual.vectors import direction

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"  # stored vectors must stay comparable
PIECES, WEIGHTS = "sentencepiece.bpe.model", "model.safetensors"
SIZES = {PIECES: 5_069_051, WEIGHTS: 470_641_600}
# Its first column is the mean output for news, and the rest project on the main axes.
PROJECTION_FILE = Path(__file__).with_name("projection.npy")
MOST_PIECES = 80
START, END, UNKNOWN = 0, 2, 3  # the network's numbers; its others are SentencePiece's plus 1


class SentenceEncoder:
    def __init__(self, folder: Path | None = None) -> None:
        """With no `folder`, the model comes from the Hugging Face Hub, or its cache."""
        if not all(map(find_spec, ("huggingface_hub", "onnx", "onnxruntime"))):
            raise UserError(
                "the multilingual encoder needs an extra: pip install 'newsloom[languages]'"
            )
        from sentencepiece import SentencePieceProcessor

        from newsloom.preprocessor.multilingual.transformer import Transformer

        files = {name: _in_folder(folder, name) if folder else _from_hub(name) for name in SIZES}
        self.pieces = SentencePieceProcessor(model_file=str(files[PIECES]))
        self.transformer = Transformer(files[WEIGHTS])

    def output(self, text: str) -> NDArray[np.float32]:
        """Of unit length. Each text runs alone, so that its batch cannot change it."""
        ids = [piece + 1 if piece else UNKNOWN for piece in self.pieces.encode(text)]
        output: NDArray[np.float32] = self.transformer.mean_output(
            [[START, *ids[:MOST_PIECES], END]]
        )[0]
        return output / np.linalg.norm(output)

    def encode(self, texts: Sequence[str]) -> NDArray[np.int8]:
        vectors, projection = np.zeros((len(texts), MEANING_SIZE), np.int8), _projection()
        for row, text in enumerate(texts):
            if text:
                output = self.output(text.title() if text.isupper() else text)
                vectors[row] = direction((output - projection[:, 0]) @ projection[:, 1:])
        return vectors


@cache
def _projection() -> NDArray[np.float32]:
    projection: NDArray[np.float32] = np.load(PROJECTION_FILE).astype(np.float32)
    return projection


def _in_folder(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file() or path.stat().st_size != SIZES[name]:
        raise UserError(f"{path} is missing, or is not the whole {name} of {REPOSITORY}")
    return path


def _from_hub(name: str) -> Path:
    """The hub's client shows a download's progress. A cached file needs no network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
        return Path(cached)
    logging.getLogger(__name__).warning(
        "downloading the encoder's %s (%d MB), this once", name, SIZES[name] // 10**6
    )
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # its client and that one's transport share no base class
        raise UserError(
            f"the multilingual encoder could not be downloaded ({type(error).__name__}). Connect "
            f"once, or copy {PIECES} and {WEIGHTS} from https://huggingface.co/{REPOSITORY} to a "
            "folder, and name that in NEWSLOOM_THREADER_ENCODER_FOLDER"
        ) from error
