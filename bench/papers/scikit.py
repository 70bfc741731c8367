#!/usr/bin/env python3
"""RDE, its variants and MLE as their authors compute them. It prints their AUCs, and how long fitting RDE took from the start."""
import time

BEGAN = time.time()  # The imports count too, so they come after it.
# ruff: noqa: E402

import argparse
import json

import numpy as np
import threadpoolctl
import torch
import transformers as hf
from sklearn.covariance import EmpiricalCovariance, MinCovDet
from sklearn.decomposition import KernelPCA
from sklearn.metrics import roc_auc_score

parser = argparse.ArgumentParser()
for name in ("train", "clean", "attacks", "--victim"):
    parser.add_argument(name)
parser.add_argument("--threads", type=int, default=torch.get_num_threads())
args = parser.parse_args()
torch.set_num_threads(args.threads)
threadpoolctl.threadpool_limits(args.threads)
tokenizer = hf.AutoTokenizer.from_pretrained(args.victim)
model = hf.AutoModelForSequenceClassification.from_pretrained(args.victim).eval()


def rows_in(path):
    return [json.loads(line) for line in open(path, encoding="utf-8")]


@torch.inference_mode()
def read(rows):
    """Features and predicted classes, in sorted batches."""
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]["text"]))
    features, answers = np.zeros((len(rows), model.config.hidden_size), np.float32), np.zeros(len(rows), int)
    for start in range(0, len(order), 32):
        batch = order[start:start + 32]
        inputs = tokenizer([rows[index]["text"] for index in batch], padding=True, truncation=True, return_tensors="pt")
        output = model(**inputs, output_hidden_states=True)
        features[batch], answers[batch] = output.hidden_states[-1][:, 0], output.logits.argmax(1)
    return features, answers


def fit(kernel, estimator):
    pca = KernelPCA(100, kernel=kernel, random_state=0) if kernel else None
    points = pca.fit_transform(features) if pca else features.astype(np.float64)
    return pca, {label: estimator().fit(points[labels == label]) for label in set(labels)}


train = rows_in(args.train)
labels = np.array([int(model.config.label2id.get(row["label"], row["label"])) for row in train])
features, _ = read(train)
fitted = {"rde": fit("rbf", lambda: MinCovDet(random_state=0))}
timing = {"seconds": time.time() - BEGAN, "processorSeconds": time.process_time()}
fitted["rde without MCD"] = fit("rbf", EmpiricalCovariance)
fitted["rde with linear PCA"] = fit("linear", lambda: MinCovDet(random_state=0))
fitted["mle"] = fit(None, EmpiricalCovariance)

clean, attacks = rows_in(args.clean), rows_in(args.attacks)
tested, answers = read(clean + attacks)
aucs = {}
for name, (pca, classes) in fitted.items():
    points = pca.transform(tested) if pca else tested.astype(np.float64)
    distances = {label: gaussian.mahalanobis(points) for label, gaussian in classes.items()}
    scores = [distances[answer][index] for index, answer in enumerate(answers)]
    aucs[name] = roc_auc_score([0] * len(clean) + [1] * len(attacks), scores)
print(json.dumps({**timing, "aucs": aucs}))
