"""Trains one design of discriminator, and measures it on the development split. models/builtin-2/README.md has the commands."""

import argparse
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from corpora import T, corpora, rows_of
from examples import Example, Swapper, casually, logged_sentences, unmarked
from network import Discriminator, batch_of
from torch.nn import functional as F

TEXTS_IN_A_STEP = 16


@dataclass(frozen=True)
class Design:
    is_varied: bool = True
    """Whether it sees more than reviews, and casual typing."""
    is_chosen: bool = True
    """Whether a classifier chose most of the swaps."""
    rank: int = 0
    taps: tuple[tuple[int, ...], ...] = ((0, 3, 6),)


DESIGNS = {
    "reviews": Design(is_varied=False, is_chosen=False),
    "varied": Design(is_chosen=False),
    "chosen": Design(),
    "twelve-layers": Design(taps=((0, 6, 12),)),
    "adapters": Design(rank=16, taps=((0, 3, 6), (0, 2, 4), (0, 1, 3))),
}


def examples_for(design: Design, data: Path, nltk: Path) -> Iterator[Example]:
    rng = random.Random(0)
    swapper = Swapper(data, rng)
    sources = [corpus for corpus in corpora(data, nltk, "training").values() if design.is_varied or corpus.is_review]
    logged = [unmarked(after) for _, after in logged_sentences(data, "training")]

    def endlessly(items: list[T]) -> Iterator[T]:
        while True:
            yield from rng.sample(items, len(items))

    streams, real = [endlessly(corpus.texts) for corpus in sources], endlessly(logged)
    while True:
        corpus, stream = rng.choices(list(zip(sources, streams)), [corpus.share for corpus in sources])[0]
        text = next(stream)
        if design.is_varied and rng.random() < 0.15:
            text = casually(text, rng)
        luck = rng.random()
        if luck < 0.2:
            yield Example(text, [])
        elif luck < 0.29 and design.is_chosen:
            yield next(real)
        else:
            yield swapper.reworded(text, design.is_chosen and rng.random() < (0.8 if corpus.is_review else 0.4))


def development_sets(data: Path, nltk: Path) -> dict[str, list[Example]]:
    """Real attacks, and clean text of each kind. No benchmark reports on these rows."""

    def news(recipe: str, count: int) -> list[Example]:
        rows = [row for row in rows_of(data / f"ag-news/bert-{recipe}.csv") if row["result_type"] == "Successful"]
        return [unmarked(row["perturbed_text"]) for row in rows[:count]]

    clean = corpora(data, nltk, "development")
    sizes = {"SST-2": 350, "IMDB": 150, "comments": 200, "documentation": 150}
    return {
        "TextFooler": [unmarked(after) for _, after in logged_sentences(data, "development")[:250]],
        "PWWS": news("pwws", 70),
        "DeepWordBug": news("deepwordbug", 25),
        **{name: [Example(text, []) for text in random.Random(0).sample(clean[name].texts, size)] for name, size in sizes.items()},
    }  # fmt: skip


@torch.no_grad()
def measure(model: Discriminator, sets: dict[str, list[Example]]) -> list[dict[str, float]]:
    """For each head, at the log-odds that 1 in 200 words of clean reviews pass: the share of other words that pass."""
    model.eval()
    scores: dict[str, torch.Tensor] = {}
    for name, examples in sets.items():
        batches = [batch_of(examples[start : start + 16]) for start in range(0, len(examples), 16)]
        labels = torch.cat([batch.labels for batch in batches])
        scores[name] = torch.cat([model(batch) for batch in batches], 1)[:, labels == labels.max()]
    limits = torch.cat([scores["SST-2"], scores["IMDB"]], 1).quantile(0.995, 1)
    shares = {name: (values > limits[:, None]).float().mean(1) for name, values in scores.items()}
    return [{name: round(100 * share[head].item(), 1) for name, share in shares.items()} for head in range(len(limits))]


def train(model: Discriminator, examples: Iterator[Example], steps: int, checkpoint: Path) -> None:
    """Goes on from the checkpoint, if there is one."""
    rates = {model.heads: 6e-4, model.down: 4e-4, model.up: 1e-3}
    groups = [{"params": list(part.parameters()), "lr": rate} for part, rate in rates.items()]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 30, 1 - step / steps))
    parts = (model, optimiser, schedule)
    for part, state in zip(parts, torch.load(checkpoint) if checkpoint.exists() else []):
        part.load_state_dict(state)
    model.train()
    losses: list[float] = []
    started = time.process_time()
    for step in range(steps):
        chosen = [next(examples) for _ in range(TEXTS_IN_A_STEP)]
        if step < schedule.last_epoch:
            continue
        batch = batch_of(chosen)
        logits = model(batch)
        each = F.binary_cross_entropy_with_logits(logits, batch.labels.expand_as(logits), reduction="none").mean(1)
        (each[0] + 0.3 * each[1:].sum()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(each[0].item())
        if (step + 1) % 100 == 0 or step + 1 == steps:
            torch.save([part.state_dict() for part in parts], checkpoint)
            print(
                f"step {step + 1}, loss {sum(losses) / len(losses):.4f}, {time.process_time() - started:.0f} s",
                flush=True,
            )
            losses.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("nltk", type=Path)
    parser.add_argument("design", choices=DESIGNS)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--checkpoint", type=Path, required=True)
    args = parser.parse_args()

    torch.manual_seed(0)
    design = DESIGNS[args.design]
    model = Discriminator(design.taps, design.rank)
    train(model, examples_for(design, args.data, args.nltk), args.steps, args.checkpoint)
    for taps, shares in zip(design.taps, measure(model, development_sets(args.data, args.nltk))):
        print(args.design, taps, json.dumps(shares))


if __name__ == "__main__":
    main()
