name: lab

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # A test whose tool is missing skips, so this job installs Lua and an X server.
  go-test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install the tools
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends lua5.1 xvfb xdotool \
            libgl1 libgl1-mesa-dri libglx-mesa0 libxcursor1 libxi6 libxinerama1 libxrandr2 libxxf86vm1
      - run: make stress go-releases

  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/treadlab
        env:
          CGO_ENABLED: "0"
      # A failed test, exit 1, is left for the merge to report with all the others.
      - name: Run the shard
        run: treadlab run --shard "$SHARD" --report reports/shard || [ $? -eq 1 ]
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: reports/shard
          overwrite: true
          retention-days: 1

  merge:
    needs: shard
    # A shard that did not finish makes the merge fail, by its name.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/treadlab
        env:
          CGO_ENABLED: "0"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: reports
      - name: Merge the shards
        run: treadlab report merge --out reports/all reports/shard-*
      - uses: actions/upload-artifact@v7
        id: report
        if: ${{ !cancelled() }}
        with:
          name: lab-report
          path: reports/all
          overwrite: true
      # A job summary cannot load the report's pictures, so it gives their paths.
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('reports/all/report.md') != '' }}
        run: |
          {
            echo "[Download the report]($REPORT_URL) for its pictures and index.html."
            sed -E 's#!\[(\\.|[^]\\])*]\((artifacts/[^)]*)\)#<code>\2</code>#g' reports/all/report.md
          } >> "$GITHUB_STEP_SUMMARY"
        env:
          REPORT_URL: ${{ steps.report.outputs.artifact-url }}
