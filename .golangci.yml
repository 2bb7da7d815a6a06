version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - mirror
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errorlint:
      # A system call returns a bare errno, and a reader a bare io.EOF.
      comparison: false
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    usetesting:
      # Tests that drop to another user need folders that t.TempDir's parent would hide.
      os-mkdir-temp: false
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/sandrepro/sandrepro

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
