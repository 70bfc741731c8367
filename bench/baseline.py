#!/usr/bin/env python3
"""The paper's Algorithm 1 in PyTorch, as a source of expected values and a speed baseline.

Reads JSONL with a "text" field, each text within the models' limits. Writes one result a line, and to standard error the
rate, which leaves out loading the models. Needs torch and transformers.
"""
import argparse
import json
import sys
import time

import torch
import transformers as hf

BATCH = 32
TOP_K = 5


def sorted_batches(tokenizer, texts):
    """Texts of like length go together, so that PyTorch wastes little on padding."""
    order = sorted(range(len(texts)), key=lambda index: len(tokenizer.tokenize(texts[index])))
    for start in range(0, len(order), BATCH):
        indices = order[start:start + BATCH]
        batch = tokenizer([texts[index] for index in indices], padding=True, return_offsets_mapping=True,
                          return_token_type_ids=False, return_tensors="pt")
        yield indices, batch.pop("offset_mapping").tolist(), batch


def find_suspects(model, tokenizer, texts):
    suspects = {}
    for indices, offsets, batch in sorted_batches(tokenizer, texts):
        odds = model(**batch).logits
        if odds.dim() == 3:  # A masked LM: the odds of any other token, against the one that is there.
            present = batch["input_ids"].unsqueeze(2)
            own = odds.gather(2, present).squeeze(2)
            odds = odds.scatter_(2, present, -torch.inf).logsumexp(2) - own
        for index, spans, values in zip(indices, offsets, odds.tolist()):
            ranked = sorted(zip(spans, values), key=lambda pair: -pair[1])
            suspects[index] = sorted([span for span, _ in ranked if span[1] > span[0]][:TOP_K])
    return [suspects[index] for index in range(len(texts))]


def classify(model, tokenizer, texts):
    answers = {}
    for indices, _, batch in sorted_batches(tokenizer, texts):
        answers.update(zip(indices, model(**batch).logits.softmax(1).tolist()))
    return [answers[index] for index in range(len(texts))]


def mask(text, spans, token):
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return token.join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--discriminator", default="distilbert/distilbert-base-uncased")
    parser.add_argument("--victim", default="distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    args = parser.parse_args()

    is_electra = hf.AutoConfig.from_pretrained(args.discriminator).model_type == "electra"
    discriminator = (hf.ElectraForPreTraining if is_electra else hf.AutoModelForMaskedLM).from_pretrained(args.discriminator)
    victim = hf.AutoModelForSequenceClassification.from_pretrained(args.victim)
    discriminator_tokenizer, victim_tokenizer = map(hf.AutoTokenizer.from_pretrained, (args.discriminator, args.victim))
    with open(args.file, encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]

    began = time.perf_counter()
    with torch.inference_mode():
        suspects = find_suspects(discriminator, discriminator_tokenizer, texts)
        masked = [mask(text, spans, victim_tokenizer.mask_token) for text, spans in zip(texts, suspects)]
        answers = classify(victim, victim_tokenizer, texts + masked)
    print(f"{len(texts) / (time.perf_counter() - began):.1f} texts/s", file=sys.stderr)

    for text, masked_text, before, after in zip(texts, masked, answers, answers[len(texts):]):
        confidence, shifted = max(zip(before, after), key=lambda pair: pair[0])
        print(json.dumps({"text": text, "maskedText": masked_text, "score": (confidence - shifted) ** 2,
                          "before": before, "after": after}))


if __name__ == "__main__":
    main()
