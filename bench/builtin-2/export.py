"""Writes a checkpoint of the design "adapters" as models/builtin-2."""

import hashlib
import json
import sys

import torch
from corpora import ROOT
from network import ENCODER, Discriminator, Head
from safetensors.torch import save_file
from torch import Tensor
from train import DESIGNS, TEXTS_IN_A_STEP

FOLDER = ROOT / "models/builtin-2"
SCREEN = 2
"""Which of the heads."""


def tensors_of(head: Head, prefix: str) -> dict[str, Tensor]:
    standard = head.standard
    tensors = {"mean": standard.running_mean, "scale": (standard.running_var + standard.eps).rsqrt()}
    for name, layer in {"hidden": head.hidden, "output": head.output}.items():
        tensors |= {f"{name}Weight": layer.weight.half(), f"{name}Bias": layer.bias.half()}
    return {prefix + name: tensor for name, tensor in tensors.items()}


def main() -> None:
    design = DESIGNS["adapters"]
    model = Discriminator(design.taps, design.rank)
    state, _, schedule = torch.load(sys.argv[1])
    model.load_state_dict(state)
    tensors = tensors_of(model.heads[0], "") | tensors_of(model.heads[SCREEN], "screen.")
    for name, down, up in zip(model.adapted, model.down, model.up):
        tensors |= {f"{name}.lora_A.weight": down.half(), f"{name}.lora_B.weight": up.half()}
    query = model.frozen[f"roberta.encoder.layer.{model.depth - 1}.attention.self.query.weight"]
    manifest = {
        "version": 2,
        "encoder": ENCODER,
        "encoderFingerprint": hashlib.sha256(query.numpy().tobytes()).hexdigest()[:16],
        "layers": design.taps[0],
        "screenLayers": design.taps[SCREEN],
        "languages": ["en"],
        "training": {"texts": schedule["last_epoch"] * TEXTS_IN_A_STEP, "rank": design.rank, "seed": 0},
    }
    FOLDER.mkdir(exist_ok=True)
    save_file({name: tensor.detach() for name, tensor in tensors.items()}, FOLDER / "head.safetensors")
    (FOLDER / "head.json").write_text(json.dumps(manifest, indent=2) + "\n")


if __name__ == "__main__":
    main()
