# Copy this to .github/workflows/, and set the three values under "env".
name: Audit the dataset

on:
  push:
    branches: [main]
  pull_request:

env:
  RTD_GUARD: git+https://example.org/rtd-guard.git#COMMIT
  DATASET: data/train.csv
  TEST_SET: data/test.csv

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: { lfs: true } # Without it, a file in Git LFS is only a pointer.
      - uses: actions/setup-node@v4
        with: { node-version: 22 }

      - name: Keep the models
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: rtd-guard-models-${{ env.RTD_GUARD }}-${{ hashFiles('**/rtd-guard.json') }}

      - name: Install
        run: npm install --global --allow-git=root "$RTD_GUARD"

      # Codes 1 and 3 are findings. They become alerts and do not fail the job, which would save no cache.
      - name: Audit
        run: |
          rtd-guard audit "$DATASET" --against "$TEST_SET" --format sarif --output rtd-guard.sarif || [[ $? == [13] ]]

      - name: Show the findings as alerts
        uses: github/codeql-action/upload-sarif@v4
        with: { sarif_file: rtd-guard.sarif, category: rtd-guard }
