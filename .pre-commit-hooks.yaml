- id: ncucheck
  name: ncucheck
  description: Checks NVIDIA Nsight Compute reports and text exports.
  entry: ncucheck check --skip-foreign
  language: python
  exclude: (?i)\.(md|markdown|jsonl?)(\.(gz|zst))?$  # notes quote bad numbers on purpose
  require_serial: true  # one summary for the commit
  verbose: true  # warnings show on a passing run
