"""Writes PyTorch's probabilities for the texts of a JSONL file, and the seconds that sorted batches took once it was loaded."""

import json
import sys
import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 32


def main() -> None:
    folder, file, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSequenceClassification.from_pretrained(folder)
    with open(file, encoding="utf8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    answers: dict[str, list[float]] = {}
    with torch.inference_mode():
        model(**tokenizer(texts[:2], padding=True, return_tensors="pt"))
        began = time.perf_counter()
        ordered = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
        for start in range(0, len(ordered), BATCH):
            batch = ordered[start : start + BATCH]
            answers |= zip(
                batch, model(**tokenizer(batch, padding=True, return_tensors="pt")).logits.softmax(1).tolist()
            )
    print(json.dumps({"seconds": time.perf_counter() - began, "answers": [answers[text] for text in texts]}))


if __name__ == "__main__":
    main()
