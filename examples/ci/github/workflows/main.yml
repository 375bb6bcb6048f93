# Runs everything on the main branch, so that a harmless commit never turns a broken branch green.
# It starts from an empty cache, and leaves durations and a fresh recording for pull requests.
name: Main

on:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: ak test optimize --all --run --jobs auto --report markdown="$GITHUB_STEP_SUMMARY"
      - name: Record what each test depends on
        run: |
          if grep -q '"narrow" *: *"pytest"' .agentkit/test-impact.json; then ak test record; fi
      - uses: actions/cache/save@v4
        with:
          path: .agentkit/cache
          key: ak-main-${{ github.sha }}-${{ github.run_attempt }}
