"""Trains two classifiers of SST-2 in a folder: TF-IDF with a logistic regression, and ModernBERT, briefly and with LoRA.

It also writes a DeBERTa with the shape of deberta-v3-base and random weights, which is as good as a trained one for timing.
"""

import csv
import random
import sys
from pathlib import Path

import joblib
import torch
from peft import LoraConfig, get_peft_model
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    DebertaV2Config,
    DebertaV2ForSequenceClassification,
)

BASE = "answerdotai/ModernBERT-base"
STEPS, BATCH = 150, 16


def fine_tune(rows: list[tuple[str, int]], folder: Path) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    base = AutoModelForSequenceClassification.from_pretrained(BASE, id2label={0: "NEGATIVE", 1: "POSITIVE"})
    model = get_peft_model(
        base, LoraConfig(task_type="SEQ_CLS", r=8, lora_alpha=16, target_modules=["Wqkv", "Wi", "Wo"])
    )
    optimiser = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], lr=8e-4)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 10, 1 - step / STEPS))
    rng = random.Random(0)
    by_length = sorted(rng.sample(rows, STEPS * BATCH), key=lambda row: len(row[0]))
    model.train()
    for start in rng.sample(range(0, len(by_length), BATCH), STEPS):
        texts, labels = zip(*by_length[start : start + BATCH])
        model(**tokenizer(list(texts), padding=True, return_tensors="pt"), labels=torch.tensor(labels)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    for part in (model, base.config):
        part.save_pretrained(folder / "lora")
    for part in (model.merge_and_unload(), tokenizer):
        part.save_pretrained(folder / "modernbert")


def write_deberta(folder: Path) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    config = DebertaV2Config(
        vocab_size=len(tokenizer), hidden_size=768, num_hidden_layers=12, num_attention_heads=12, intermediate_size=3072,
        relative_attention=True, position_buckets=256, norm_rel_ebd="layer_norm", share_att_key=True,
        pos_att_type=["p2c", "c2p"], position_biased_input=False, pooler_hidden_size=768, initializer_range=0.04,
    )  # fmt: skip
    for part in (DebertaV2ForSequenceClassification(config), tokenizer):
        part.save_pretrained(folder / "deberta")


def main() -> None:
    with open(sys.argv[1], encoding="utf8") as lines:
        rows = [
            (row["sentence"], int(row["label"]))
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
    folder = Path(sys.argv[2])
    counts = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression(C=10, max_iter=300))
    joblib.dump(counts.fit(*zip(*rows)), folder / "tf-idf.joblib")
    fine_tune(rows, folder)
    write_deberta(folder)


if __name__ == "__main__":
    main()
