# Where the README and docs/ depart from the defaults of markdownlint.
line-length: false
code-block-style: false
fenced-code-language: false
no-duplicate-heading:
  siblings_only: true
