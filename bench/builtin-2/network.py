"""RoBERTa's lower layers, with low-rank adapters (Hu et al. 2021) and replaced-word heads, as the product runs them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from examples import Example
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx
from torch.nn import functional as F

ENCODER = "FacebookAI/roberta-base"
HIDDEN, HEADS, UNITS, FEATURE_LIMIT = 768, 12, 192, 5.3
LINEAR = (
    "attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
    "intermediate.dense", "output.dense",
)  # fmt: skip

tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))


@dataclass(frozen=True)
class Batch:
    """Its tokens lie end to end, so that no product is spent on padding."""

    ids: Tensor
    grid: Tensor
    """Texts by positions: whether a token stands there."""
    pooling: Tensor
    """Words by tokens: it averages each word's pieces."""
    labels: Tensor
    texts: Tensor
    """The text that each word is in."""


def batch_of(examples: Sequence[Example]) -> Batch:
    ids: list[int] = []
    lengths: list[int] = []
    words: list[tuple[int, bool, list[int]]] = []
    for index, example in enumerate(examples):
        encoding = tokenizer.encode(example.text)
        for word in dict.fromkeys(word for word in encoding.word_ids if word is not None):
            start, end = encoding.word_to_chars(word)
            if re.search(r"[^\W\d_]", example.text[start:end]):
                is_swapped = any(start < to and since < end for since, to in example.swapped)
                words.append((index, is_swapped, [len(ids) + at for at in range(*encoding.word_to_tokens(word))]))
        ids += encoding.ids
        lengths.append(len(encoding.ids))
    pooling = torch.zeros(len(words), len(ids))
    for row, (_, _, pieces) in enumerate(words):
        pooling[row, pieces] = 1 / len(pieces)
    grid = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    labels, texts = torch.tensor([float(word[1]) for word in words]), torch.tensor([word[0] for word in words])
    return Batch(torch.tensor(ids), grid, pooling, labels, texts)


class FrozenProduct(torch.autograd.Function):
    """By NumPy, whose products are a third faster than PyTorch's on AMD's processors."""

    @staticmethod
    def forward(context: FunctionCtx, rows: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(weight)
        return torch.from_numpy(rows.detach().numpy() @ weight.numpy().T)

    @staticmethod
    def backward(context: FunctionCtx, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(gradient.numpy() @ context.saved_tensors[0].numpy()), None


class Head(nn.Module):
    def __init__(self, taps: Sequence[int]) -> None:
        super().__init__()
        self.taps = taps
        self.standard = nn.BatchNorm1d(len(taps) * HIDDEN, affine=False, momentum=0.02)
        self.hidden, self.output = nn.Linear(len(taps) * HIDDEN, UNITS), nn.Linear(UNITS, 1)
        nn.init.constant_(self.output.bias, -2)

    def forward(self, levels: list[Tensor]) -> Tensor:
        features = self.standard(torch.cat([levels[tap] for tap in self.taps], 1)).clamp(-FEATURE_LIMIT, FEATURE_LIMIT)
        return self.output(F.gelu(self.hidden(F.dropout(features, 0.1, self.training))))[:, 0]


class Discriminator(nn.Module):
    def __init__(self, taps: Sequence[Sequence[int]], rank: int) -> None:
        """It has a head for each list of tapped layers, where 0 is the embeddings. With rank 0 the encoder is frozen."""
        super().__init__()
        self.frozen = load_file(hf_hub_download(ENCODER, "model.safetensors"))
        self.depth = max(max(layers) for layers in taps)
        self.heads = nn.ModuleList(Head(layers) for layers in taps)
        self.adapted = [
            f"roberta.encoder.layer.{layer}.{name}" for layer in range(self.depth) for name in LINEAR if rank
        ]
        shapes = [self.frozen[f"{name}.weight"].shape for name in self.adapted]
        self.down = nn.ParameterList(torch.randn(rank, inputs) / inputs**0.5 for _, inputs in shapes)
        self.up = nn.ParameterList(torch.zeros(outputs, rank) for outputs, _ in shapes)

    def linear(self, rows: Tensor, name: str) -> Tensor:
        result = FrozenProduct.apply(rows, self.frozen[f"{name}.weight"]).add_(self.frozen[f"{name}.bias"])
        if name not in self.adapted:
            return result
        index = self.adapted.index(name)
        return result.addmm_(rows @ self.down[index].T, self.up[index].T)

    def normalized(self, rows: Tensor, name: str) -> Tensor:
        return F.layer_norm(rows, [HIDDEN], self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"], 1e-5)

    def layer(self, states: Tensor, grid: Tensor, name: str) -> Tensor:
        def padded(part: str) -> Tensor:
            cells = torch.zeros(*grid.shape, HIDDEN).index_put((grid,), self.linear(states, f"{name}.{part}"))
            return cells.view(*grid.shape, HEADS, -1).transpose(1, 2)

        context = F.scaled_dot_product_attention(*map(padded, LINEAR[:3]), attn_mask=grid[:, None, None])
        attended = self.linear(context.transpose(1, 2).flatten(2)[grid], f"{name}.attention.output.dense")
        states = self.normalized(attended + states, f"{name}.attention.output.LayerNorm")
        output = self.linear(F.gelu(self.linear(states, f"{name}.intermediate.dense")), f"{name}.output.dense")
        return self.normalized(output + states, f"{name}.output.LayerNorm")

    def forward(self, batch: Batch) -> Tensor:
        """Heads by words: the log-odds of having been replaced."""

        def table(kind: str) -> Tensor:
            return self.frozen[f"roberta.embeddings.{kind}_embeddings.weight"]

        embedded = table("word")[batch.ids] + table("position")[batch.grid.nonzero()[:, 1] + 2] + table("token_type")
        levels = [self.normalized(embedded, "roberta.embeddings.LayerNorm")]
        for index in range(self.depth):
            levels.append(self.layer(levels[-1], batch.grid, f"roberta.encoder.layer.{index}"))
        return torch.stack([batch.pooling @ head(levels) for head in self.heads])
