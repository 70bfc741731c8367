"""What a user of another tool would run on a JSONL file of {"text", "label"}. It prints how many rows that lists."""
import json
import sys
from itertools import pairwise


def by_cleanlab(texts: list[str], labels: list[str], encoder: str) -> int:
    """The label and near-duplicate checks, as in its tutorial on text."""
    from cleanlab import Datalab
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    features = SentenceTransformer(encoder, device="cpu").encode(texts)
    probabilities = cross_val_predict(LogisticRegression(max_iter=400), features, labels, method="predict_proba")
    lab = Datalab({"label": labels}, label_name="label", verbosity=0)
    lab.find_issues(pred_probs=probabilities, features=features, issue_types={"label": {}, "near_duplicate": {}})
    issues = lab.get_issues()
    return int((issues["is_label_issue"] | issues["is_near_duplicate_issue"]).sum())


def by_datasketch(texts: list[str]) -> int:
    """Its defaults, on pairs of words. No candidate is verified."""
    from datasketch import MinHash, MinHashLSH

    shingles = ([" ".join(pair).encode() for pair in pairwise(["", *text.lower().split()])] for text in texts)
    index = MinHashLSH(threshold=0.8)
    repeats = 0
    for position, sketch in enumerate(MinHash.generator(shingles)):
        repeats += bool(index.query(sketch))
        index.insert(position, sketch)
    return repeats


peer, file, encoder = sys.argv[1:]
with open(file, encoding="utf-8") as lines:
    rows = [json.loads(line) for line in lines]
texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
print(by_cleanlab(texts, labels, encoder) if peer == "cleanlab" else by_datasketch(texts))
