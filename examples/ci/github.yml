# Save as .github/workflows/reproducible.yml
name: Reproducible build
on: [push, pull_request]

permissions:
  contents: read
  security-events: write # to mark the leaking line; drop it with the last step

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
