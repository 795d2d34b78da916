#!/usr/bin/env python3
"""Download a SmolLM2 model from Hugging Face, and write it in the format that llama.cpp reads.

    to_gguf.py MODEL FILE.gguf

Run it with a Python that has gguf and huggingface_hub. llama.cpp's own converter is not in its conda-forge package, and needs PyTorch.
To serve it at eight bits a weight, write `FROM FILE.gguf` and `PARAMETER num_predict 300` in a Modelfile, and run `ollama create model -q q8_0`.
"""
import importlib
import json
import sys
from pathlib import Path
from typing import Any

gguf, numpy, hub = (importlib.import_module(name) for name in ("gguf", "numpy", "huggingface_hub"))


def add_tokenizer(writer: Any, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def add_tensors(writer: Any, file: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj.weight": config["num_attention_heads"], "k_proj.weight": config["num_key_value_heads"]}
    raw = numpy.memmap(file, mode="r")
    start = 8 + int.from_bytes(bytes(raw[:8]), "little")
    header = json.loads(bytes(raw[8:start]))
    header.pop("__metadata__", None)
    for name, info in header.items():
        if info["dtype"] != "BF16":
            sys.exit(f"{name} is {info['dtype']}; only BF16 weights are read")
        begin, end = info["data_offsets"]
        tensor = raw[start + begin:start + end].view(numpy.uint16).reshape(info["shape"])
        target = names.get_name(name, try_suffixes=(".weight",))
        if count := heads.get(".".join(name.split(".")[-2:])):
            # llama.cpp rotates neighbouring values of a head, where Transformers rotates its two halves.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        if tensor.ndim == 1:
            writer.add_tensor(target, (tensor.astype(numpy.uint32) << 16).view(numpy.float32))
        else:
            writer.add_tensor(target, tensor, raw_dtype=gguf.GGMLQuantizationType.BF16)


def main() -> None:
    model, out = sys.argv[1:]
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    weights = [Path(hub.hf_hub_download(model, name)) for name in files][-1]
    config = json.loads(weights.with_name("config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_tokenizer(writer, weights.parent)
    add_tensors(writer, weights, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
