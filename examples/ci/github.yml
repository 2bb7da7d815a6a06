# Save as .github/workflows/reproducible.yml
name: Reproducible build
on: [push, pull_request]

permissions:
  contents: read
  # The last step marks the leaking line, and needs these two.
  security-events: write
  actions: read # in a private repository

jobs:
  sandrepro:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - id: check
        uses: sandrepro/sandrepro@main
        with:
          command: make
      - if: ${{ !cancelled() && steps.check.outputs.reports }}
        uses: actions/upload-artifact@v4
        with:
          name: sandrepro
          path: ${{ steps.check.outputs.reports }}
      # A check that could not tell has no results, and would close open alerts.
      - if: ${{ !cancelled() && steps.check.outputs.reports && steps.check.outputs.verdict != 'error' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.check.outputs.reports }}/report.sarif
