"""all-MiniLM-L6-v2 (Apache License 2.0), which the word table's vectors start from."""

from collections import defaultdict

import numpy as np
import onnxruntime
import orjson
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from newsloom.domain.vectors import unit

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS, BATCH = 48, 64


class Encoder:
    def __init__(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(weights, options)
        tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self._tokenizer = tokenizer.compile()
        pieces = orjson.loads(tokenizer.to_str())["model"]["vocab"]
        self.words = [word for word in pieces if word.isalpha() and word.isascii()]

    def encode(self, texts):
        """Unit vectors, less their mean. Texts of one length run together, with no padding."""
        ids = [[n for n in self._tokenizer.encode(text).ids if n][:MOST_TOKENS] for text in texts]
        by_length = defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        vectors = np.zeros((len(texts), 384), np.float32)
        for rows in by_length.values():
            for start in range(0, len(rows), BATCH):
                tokens = np.array([ids[row] for row in rows[start : start + BATCH]])
                ones = np.ones_like(tokens)
                inputs = {"input_ids": tokens, "attention_mask": ones, "token_type_ids": 0 * ones}
                vectors[rows[start : start + BATCH]] = self._session.run(None, inputs)[0].mean(1)
        vectors = unit(vectors)
        return unit(vectors - vectors.mean(0))
