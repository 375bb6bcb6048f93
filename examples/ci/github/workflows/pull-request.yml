# Runs the tests that a pull request can affect, over several machines. Make "receipt" the one required status.
name: Pull request

on:
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ak-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash # Naming the shell turns on pipefail.

env:
  BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Only this job and "timing" need history.
      - uses: ./.github/actions/setup
      - uses: actions/cache/restore@v4
        with:
          path: .agentkit/cache
          key: ak-main-${{ env.BASE }}
          restore-keys: ak-main-
      - id: plan
        run: |
          ak test optimize --base "$BASE" --output "$RUNNER_TEMP/plan.json" --report markdown="$GITHUB_STEP_SUMMARY"
          shards=$(ak-report "$RUNNER_TEMP/plan.json" --format matrix --max-shards 8)
          echo "shards=$shards" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: ak-run-plan
          path: ${{ runner.temp }}/plan.json
          overwrite: true

  test:
    needs: plan
    if: ${{ !fromJSON(needs.plan.outputs.shards).empty }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.shards).matrix }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - uses: actions/cache/restore@v4 # Passes that a later push can reuse.
        with:
          path: .agentkit/cache
          key: ak-shard-${{ matrix.index }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: |
            ak-shard-${{ matrix.index }}-
            ak-main-
      - uses: actions/download-artifact@v5
        with:
          name: ak-run-plan
          path: ${{ runner.temp }}
      - env:
          SHARD: ${{ matrix.shard }}
          INDEX: ${{ matrix.index }}
        run: ak-run "$RUNNER_TEMP/plan.json" --shard "$SHARD" --jobs auto > "$RUNNER_TEMP/events-$INDEX.jsonl"
      - if: always() # After a failure too, which withdraws an earlier pass.
        uses: actions/cache/save@v4
        with:
          path: .agentkit/cache
          key: ak-shard-${{ matrix.index }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ak-run-events-${{ matrix.index }}
          path: ${{ runner.temp }}/events-${{ matrix.index }}.jsonl
          overwrite: true

  timing:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: ./.github/actions/setup
      - run: |
          if [ -e .agentkit/bench.json ]; then
            ak bench run --against "$BASE" --report markdown="$GITHUB_STEP_SUMMARY" --report html="$RUNNER_TEMP/timing.html"
          fi
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ak-timing
          path: ${{ runner.temp }}/timing.html
          if-no-files-found: ignore
          overwrite: true

  receipt:
    needs: [plan, test, timing]
    if: always() # GitHub counts a skipped job as a pass, so this one must run even after a cancellation.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - name: Require a plan
        env:
          PLAN: ${{ needs.plan.result }}
        run: test "$PLAN" = success
      - uses: actions/download-artifact@v5
        with:
          pattern: ak-run-*
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Join the shards
        env:
          TEST: ${{ needs.test.result }}
        run: |
          if [ "$TEST" = skipped ]; then # An empty plan starts nothing, and still gets a receipt.
            ak-run "$RUNNER_TEMP/plan.json" > "$RUNNER_TEMP/events-1.jsonl"
          fi
          cd "$RUNNER_TEMP"
          status=0
          ak-receipt events-*.jsonl > receipt.json || status=$?
          ak-report receipt.json || true
          ak-report receipt.json --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          ak-report receipt.json --format html > receipt.html || true
          exit "$status"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ak-receipt
          path: ${{ runner.temp }}/receipt.*
          overwrite: true
      - name: Require the other jobs
        env:
          TEST: ${{ needs.test.result }}
          TIMING: ${{ needs.timing.result }}
        run: |
          test "$TEST" = success || test "$TEST" = skipped
          test "$TIMING" = success
