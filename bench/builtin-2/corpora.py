"""The clean text that builtin-2 learns from, and the parts of it that are set aside."""

import csv
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

ROOT = Path(__file__).parents[2]
T = TypeVar("T")
Part = Literal["training", "development"]

MOST_WORDS = 45
FITTED_ROWS = {"imdb": 2000, "clean": 3200}
"""From the top of a file. The benchmarks measure on the rest."""


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    share: float
    """Of the texts that training draws."""
    is_review: bool = False


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf8", newline="") as lines:
        if file.suffix == ".tsv":
            return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(lines))


def part_of(rows: list[T], part: Part) -> list[T]:
    """Every fifth row is for development."""
    return [row for index, row in enumerate(rows) if (index % 5 == 0) == (part == "development")]


def sentences_in(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?])\s+(?=[\[A-Z\"])|\s*(?:<br />|\n)+\s*", text) if part.strip()]


def runs_in(text: str) -> set[str]:
    """Runs of six words, by which a text is known in another spelling or as part of a longer one."""
    words = re.findall(r"[a-z]{2,}", text.lower())
    return {" ".join(words[start : start + 6]) for start in range(len(words) - 5)}


def whole_sentences(phrases: Iterable[str]) -> list[str]:
    """SST-2's training file holds every phrase of each sentence. These are the longest that start as no other does."""
    kept: list[str] = []
    seen: set[str] = set()
    for phrase in sorted((phrase.strip() for phrase in phrases), key=lambda phrase: (-len(phrase), phrase)):
        runs = runs_in(phrase)
        if runs and not runs & seen:
            kept.append(phrase)
            seen |= runs
    random.Random(0).shuffle(kept)
    return kept


def prose_in(markdown: str) -> list[str]:
    """Headings, list items and sentences, with the names of their functions and files left in."""
    text = re.sub(r"```.*?```|<[^>]+>|!\[[^\]]*\]|(?<=\])[(\[][^)\]]*[)\]]|https?://\S+", "", markdown, flags=re.S)
    blocks = re.split(r"\n\s*\n|\n(?=\s*[#*|-])", text)
    prose = (re.sub(r"[#*`|\[\]]|^\s*[->]", "", block) for block in blocks if not block.startswith("    "))
    return [sentence for block in prose for sentence in sentences_in(" ".join(block.split()))]


def untagged(line: str) -> str:
    return re.sub(r"([($]) ", r"\1", re.sub(r" ([.,;:!?%)]|n't|'\w+)", r"\1", re.sub(r"_\S+", "", line)))


def corpora(data: Path, nltk: Path, part: Part) -> dict[str, Corpus]:
    def column(file: str, name: str = "text") -> list[str]:
        return [row[name] for row in rows_of(data / file)]

    def files(folder: Path, pattern: str = "**/*.txt") -> list[str]:
        return [file.read_text("utf8", "ignore") for file in sorted(folder.glob(pattern))]

    def lines(texts: Iterable[str]) -> list[str]:
        return [line for text in texts for line in text.splitlines()]

    # SST-2 was drawn from these snippets, so they cover all of its test rows, also those that are not at hand.
    snippets = {run for line in lines(files(nltk / "sentence_polarity", "rt-*")) for run in runs_in(line)}

    def usable(texts: Iterable[str]) -> list[str]:
        distinct = dict.fromkeys(" ".join(text.split()) for text in texts)
        return [
            text
            for text in distinct
            if re.search(r"[A-Za-z]{3}", text)
            and len(text.split()) <= MOST_WORDS
            and len(text) <= 8 * MOST_WORDS
            and len(runs_in(text) & snippets) < 3
        ]

    products = lines(files(nltk / "product_reviews_1") + files(nltk / "product_reviews_2"))
    readmes = files(ROOT / "node_modules", "*/README.md")
    imdb = part_of(column("imdb/clean-train.csv")[: FITTED_ROWS["imdb"]], part)
    return {
        "SST-2": Corpus(part_of(whole_sentences(column("sst2/clean-train.tsv", "sentence")), part), 0.25, True),
        "film reviews": Corpus(usable(lines(part_of(files(nltk / "movie_reviews"), part))), 0.13, True),
        "IMDB": Corpus(usable(sentence for review in imdb for sentence in sentences_in(review)), 0.17, True),
        "products": Corpus(usable(line.partition("##")[2] for line in part_of(products, part)), 0.10, True),
        "comments": Corpus(usable(part_of(column("clean/goemotions.csv")[: FITTED_ROWS["clean"]], part)), 0.10),
        "requests": Corpus(usable(part_of(column("clean/clinc150.csv")[: FITTED_ROWS["clean"]], part)), 0.03),
        "MASC": Corpus(usable(map(untagged, part_of(lines(files(nltk / "masc_tagged/written")), part))), 0.14),
        "documentation": Corpus(usable(text for page in part_of(readmes, part) for text in prose_in(page)), 0.08),
    }
