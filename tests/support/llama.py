"""A real `llama-server` on loopback, with a very small chat model."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.support.programs import CACHE, NotInstalled, installing, run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def server():
    """Yields the address of its chat endpoint."""
    import httpx

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with installing():
        command = [_program(), "--model", _weights(), "--host", "127.0.0.1", "--port", str(port)]
    with open(CACHE / "llama.log", "w") as log:
        process = subprocess.Popen(
            [*command, "--ctx-size", "4096", "--parallel", "1"], stdout=log, stderr=log
        )
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
            while client.get(f"http://127.0.0.1:{port}/health").is_error:
                time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1/chat/completions"
    finally:
        process.kill()
        process.wait()


def _program():
    folder = CACHE / "llama.cpp"
    if not shutil.which("llama-server") and not folder.exists() and shutil.which("micromamba"):
        run("micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", "llama.cpp=*=cpu*")
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=folder / "bin"):
        return found
    raise NotInstalled("llama-server is missing: install llama.cpp, or micromamba to fetch it")


def _weights():
    """The model is published as safetensors, and the server reads only GGUF."""
    path = CACHE / "smollm2-f32.gguf"
    if not path.exists():
        _convert(path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


def _convert(path):
    import gguf
    import safetensors
    from huggingface_hub import hf_hub_download

    config, tokenizer, chat, weights = (
        Path(hf_hub_download(MODEL, name)).read_bytes()
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    )
    config, tokenizer = json.loads(config), json.loads(tokenizer)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(path, "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_chat_template(json.loads(chat)["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize(weights):
        # A bfloat16 is the upper half of a float32.
        values = (
            (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
        )
        if count := heads.get(name.split(".")[-2]):  # The two programs pair the rotated dimensions otherwise.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        out.add_tensor(names.get_name(name, (".weight",)), values)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
