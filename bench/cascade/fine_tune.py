"""Fine-tunes a small classifier on a JSONL file of texts and labels: fine_tune.py ROWS FOLDER"""

import json
import random
import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS, BATCH, RATE = 3, 16, 1e-4


def main() -> None:
    file, folder = sys.argv[1:]
    with open(file, encoding="utf8") as lines:
        rows = sorted((json.loads(line) for line in lines), key=lambda row: len(row["text"]))
    classes = sorted({row["label"] for row in rows})
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    model = AutoModelForSequenceClassification.from_pretrained(BASE, id2label=dict(enumerate(classes)))
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    steps = EPOCHS * len(batches)
    optimiser = torch.optim.AdamW(model.parameters(), lr=RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / steps))
    rng = random.Random(0)
    model.train()
    for _ in range(EPOCHS):
        for batch in rng.sample(batches, len(batches)):
            inputs = tokenizer([row["text"] for row in batch], padding=True, truncation=True, return_tensors="pt")
            model(**inputs, labels=torch.tensor([classes.index(row["label"]) for row in batch])).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    for part in (model, tokenizer):
        part.save_pretrained(folder)


if __name__ == "__main__":
    main()
