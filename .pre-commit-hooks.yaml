- id: memcensus-gate
  name: memcensus gate
  description: Hold staged memory records that would overwrite another, or have no unique token.
  entry: memcensus gate --git HEAD
  args: [memory]
  language: python
  files: (?i)\.(md|markdown)$
  pass_filenames: false
