"""Turns the published weights into CTranslate2's 8-bit form, which its own converter only does with torch."""

from pathlib import Path

import ml_dtypes  # noqa: F401  # Teaches NumPy the weights' bfloat16.
import numpy as np
from ctranslate2 import specs
from numpy.typing import NDArray
from safetensors.numpy import load_file

_LAYERS, _HEADS, _NORM_EPSILON = 6, 12, 1e-12
_FIRST_POSITION = 2  # XLM-R keeps the rows before it for padding.


def convert(weights: Path, target: Path) -> None:
    stored = load_file(weights)

    def read(*names: str) -> NDArray[np.float32]:
        return np.concatenate([stored[name] for name in names]).astype(np.float32)

    def fill_linear(spec: specs.LayerSpec, *names: str) -> None:
        spec.weight, spec.bias = (read(*(f"{name}.{part}" for name in names)) for part in ("weight", "bias"))

    def fill_norm(spec: specs.LayerSpec, name: str) -> None:
        spec.gamma, spec.beta = read(f"{name}.LayerNorm.weight"), read(f"{name}.LayerNorm.bias")

    encoder = specs.TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=specs.Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = read("embeddings.word_embeddings.weight")
    encoder.position_encodings.encodings = (
        read("embeddings.position_embeddings.weight")[_FIRST_POSITION:]
        + read("embeddings.token_type_embeddings.weight")[0]
    )
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        fill_linear(attention.linear[0], *(f"{at}.attention.self.{one}" for one in ("query", "key", "value")))
        fill_linear(attention.linear[1], f"{at}.attention.output.dense")
        fill_norm(attention.layer_norm, f"{at}.attention.output")
        fill_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{at}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{at}.output")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = _NORM_EPSILON
    # The encoder is given token numbers. It demands names for them all the same.
    model.register_vocabulary([*map(str, range(len(encoder.embeddings[0].weight)))])
    model.config.bos_token, model.config.eos_token, model.config.unk_token = "0", "2", "3"
    model.validate()
    model.register_vocabulary([*"0123"])  # All 250,002 would only cost memory.
    model.optimize("int8")
    model.save(str(target))
