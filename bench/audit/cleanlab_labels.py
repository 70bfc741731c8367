"""Reads rows of {"embedding", "label"} on standard input, and prints the positions of those whose labels cleanlab doubts."""
import json
import sys

import numpy as np
from cleanlab.filter import find_label_issues
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

rows = [json.loads(line) for line in sys.stdin]
features = np.array([row["embedding"] for row in rows], dtype=float)
features /= np.linalg.norm(features, axis=1, keepdims=True)
labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
probabilities = cross_val_predict(LogisticRegression(max_iter=400), features, labels, cv=5, method="predict_proba")
print(json.dumps(np.flatnonzero(find_label_issues(labels, probabilities, n_jobs=1)).tolist()))
