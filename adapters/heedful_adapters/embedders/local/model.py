"""A tokenizer and an ONNX transformer, whose token vectors are pooled into one."""

from pathlib import Path

import huggingface_hub
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation


class OnnxModel:
    def __init__(self, name: str, file: str | None, max_tokens: int, pooling: str) -> None:
        self._pooling = pooling
        folder = Path(name).expanduser()
        file = file or ("model.onnx" if (folder / "model.onnx").is_file() else "onnx/model.onnx")
        tokenizer, weights = (
            str(folder / part) if folder.is_dir() else _from_hub(name, part)
            for part in ("tokenizer.json", file)
        )
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._truncation = Truncation(max_tokens)

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Failures are raised, so printing them too is noise.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Idle threads sleep.
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [argument.name for argument in self._session.get_inputs()]

    def run(self, texts: list[str]) -> NDArray[np.float32]:
        """One unit vector for each text."""
        encoded = self._tokenizer.encode_batch(texts, padding=Padding(), truncation=self._truncation)
        attended = np.array([text.attention_mask for text in encoded], np.int64)
        offered = {
            "input_ids": np.array([text.ids for text in encoded], np.int64),
            "attention_mask": attended,
            "token_type_ids": np.zeros_like(attended),
        }
        tokens = self._session.run(None, {name: offered[name] for name in self._inputs})[0]
        if self._pooling == "cls":
            pooled = tokens[:, 0]
        else:
            pooled = np.einsum("btd,bt->bd", tokens, attended.astype(np.float32))
        vectors: NDArray[np.float32] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors


def _from_hub(name: str, file: str) -> str:
    """The cached copy comes first: it needs no network, and cannot change under stored vectors."""
    cached = huggingface_hub.try_to_load_from_cache(name, file)
    return cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(name, file)
