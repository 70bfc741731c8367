"""Writes the rows that the cascade's score is fitted on: development text, and attacks on it that fool the default victim."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from corpora import corpora, part_of, rows_of, sentences_in
from examples import Swapper, casually, logged_sentences, unmarked
from transformers import pipeline

VICTIM = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
CLEAN = {"SST-2": 1200, "film reviews": 300, "IMDB": 300, "products": 300, "comments": 600, "documentation": 400}
ATTACKED = {"SST-2": 600, "film reviews": 100, "products": 100}
TRIES = 6


def rows(data: Path, nltk: Path) -> Iterator[dict[str, str | bool]]:
    rng = random.Random(1)
    victim, swapper = pipeline("text-classification", VICTIM, batch_size=8), Swapper(data, rng)
    texts = {name: rng.sample(each.texts, len(each.texts)) for name, each in corpora(data, nltk, "development").items()}

    def attack(source: str, original: str, rewrites: list[str]) -> Iterator[dict[str, str | bool]]:
        """The first rewrite that turns an answer of which the victim was sure."""
        before, *answers = victim([original, *rewrites])
        turned = [text for text, after in zip(rewrites, answers) if after["label"] != before["label"]]
        if turned and before["score"] > 0.9:
            yield {"source": source, "isAttack": True, "text": turned[0], "original": original}

    for name, count in CLEAN.items():
        yield from ({"source": name, "isAttack": False, "text": text} for text in texts[name][:count])
    yield from ({"source": "casual", "isAttack": False, "text": casually(text, rng)} for text in texts["IMDB"][-200:])
    for before, after in logged_sentences(data, "development"):
        yield from attack("TextFooler", unmarked(before).text, [unmarked(after).text])
    for name, count in ATTACKED.items():
        for text in texts[name][:count]:
            rewrites = sorted((swapper.reworded(text, True) for _ in range(TRIES)), key=lambda new: len(new.swapped))
            yield from attack(name, text, [rewrite.text for rewrite in rewrites])
    for before, after in paragraphs(data):
        yield {"source": "paragraphs", "isAttack": False, "text": before}
        yield from attack("paragraphs", before, [after] if after != before else [])


def paragraphs(data: Path) -> Iterator[tuple[str, str]]:
    """Runs of sentences from the development reviews, before and after TextFooler."""
    for row in part_of(rows_of(data / "imdb/distilbert-textfooler.csv"), "development"):
        before, after = sentences_in(row["original_text"]), sentences_in(row["perturbed_text"])
        for start in range(0, min(len(before), 18) if len(before) == len(after) else 0, 6):
            old, new = (unmarked(" ".join(side[start : start + 6])).text for side in (before, after))
            if 40 <= len(old.split()) <= 180:
                yield old, new


if __name__ == "__main__":
    for row in rows(Path(sys.argv[1]), Path(sys.argv[2])):
        print(json.dumps(row), flush=True)
