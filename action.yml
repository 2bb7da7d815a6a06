name: sandrepro
description: Check that a build is reproducible, and point at the line that leaks
branding:
  icon: repeat
  color: red

inputs:
  command:
    description: The build command, run by sh. Leave it out if sandrepro.toml has one, or for a Debian source.
    default: ""
  source:
    description: The folder to build.
    default: .
  prepare:
    description: A command to run once first, with the network, such as "npm ci".
    default: ""
  args:
    description: More flags for "sandrepro check", quoted as in a shell.
    default: ""
  patch:
    description: If true, and the build leaks, run "sandrepro fix" too and leave fix.patch beside the reports.
    default: "false"

outputs:
  verdict:
    description: reproducible, unreproducible or error.
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: The folder that holds report.json, report.html, report.sarif, report.xml and report.md.
    value: ${{ steps.check.outputs.reports }}
  patch:
    description: The path of the proven patch, if one was asked for and found.
    value: ${{ steps.check.outputs.patch }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-action"'
      # Inputs travel in the environment, so that none is read as shell code here.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_PREPARE: ${{ inputs.prepare }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PATCH: ${{ inputs.patch }}
