"""Reads votes of {"draw", "item", "annotator", "label"}, and prints each draw's answers by crowd-kit, and its alpha."""
import json
import sys

import krippendorff
import pandas as pd
from crowdkit.aggregation import DawidSkene

everything = pd.DataFrame(json.loads(line) for line in sys.stdin).rename(columns={"item": "task", "annotator": "worker"})
results = []
for _, votes in everything.groupby("draw"):
    counts = pd.crosstab(votes.task, votes.label).to_numpy()
    alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    results.append({"answers": DawidSkene().fit_predict(votes).to_dict(), "alpha": alpha})
print(json.dumps(results))
