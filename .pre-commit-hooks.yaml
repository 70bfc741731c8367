# docs/pipelines.md shows how to use these. Each runs as one process, so that the models load once.
- id: rtd-guard-characters
  name: RTD-Guard, invisible and look-alike characters
  description: Checks the staged datasets and documents for odd characters. It needs no model.
  entry: rtd-guard scan --detector characters
  language: node
  minimum_pre_commit_version: 4.6.1
  files: &readable (?i)\.(jsonl|csv|tsv|parquet|arrow|feather|xlsx|md|txt)(\.(gz|zst|bz2|xz))?$
  require_serial: true

- id: rtd-guard-scan
  name: RTD-Guard, rewording
  description: Checks the staged datasets and documents for rewording and odd characters.
  entry: rtd-guard scan
  language: node
  minimum_pre_commit_version: 4.6.1
  files: *readable
  require_serial: true

- id: rtd-guard-audit
  name: RTD-Guard, audit
  description: Audits the whole dataset that "args" names, since its rules compare rows that did not change too.
  entry: rtd-guard audit
  language: node
  minimum_pre_commit_version: 4.6.1
  files: *readable
  pass_filenames: false
