"""Converts SmolLM2-135M-Instruct for llama.cpp, whose packages hold no converter. The argument is the file to write."""
import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

folder = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]))
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())

writer = gguf.GGUFWriter(sys.argv[1], "llama")
for add, key in [(writer.add_block_count, "num_hidden_layers"), (writer.add_head_count, "num_attention_heads"),
                 (writer.add_head_count_kv, "num_key_value_heads"), (writer.add_embedding_length, "hidden_size"),
                 (writer.add_context_length, "max_position_embeddings"), (writer.add_rope_freq_base, "rope_theta"),
                 (writer.add_feed_forward_length, "intermediate_size"), (writer.add_layer_norm_rms_eps, "rms_norm_eps")]:
    add(config[key])

ids = tokenizer["model"]["vocab"]
tokens = sorted(ids, key=ids.get)
controls = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in controls else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
half_head = config["hidden_size"] // config["num_attention_heads"] // 2
for name, tensor in load_file(folder / "model.safetensors").items():
    if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp interleaves the halves of each rotary head.
        tensor = tensor.unflatten(0, (-1, 2, half_head)).transpose(1, 2).flatten(0, 2)
    writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor.float().numpy())

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
