# treadlab has no public download, so this job builds it from your own copy.
# Push your clone of treadlab to GitHub, and then set in this repository, under
# Settings > Secrets and variables > Actions:
#
#   variable TREADLAB_REPOSITORY   that copy, as OWNER/NAME
#   variable TREADLAB_REF          the commit or tag that made your goldens
#   secret   TREADLAB_TOKEN        a token that can read it, if it is private
name: playtests

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  playtests:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Require the source of treadlab
        if: ${{ vars.TREADLAB_REPOSITORY == '' }}
        run: |
          echo "::error::Set the variable TREADLAB_REPOSITORY; see the top of .github/workflows/playtests.yml"
          exit 1
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.TREADLAB_REPOSITORY }}
          ref: ${{ vars.TREADLAB_REF }}
          token: ${{ secrets.TREADLAB_TOKEN || github.token }}
          path: .treadlab
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: .treadlab/go.mod
          cache-dependency-path: .treadlab/go.sum
      - name: Build treadlab
        run: go install -tags nowindow ./cmd/treadlab
        working-directory: .treadlab
        env:
          CGO_ENABLED: "0"
      - run: treadlab run
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('reports/latest/report.md') != '' }}
        run: cat reports/latest/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('reports/latest/report.json') != '' }}
        with:
          name: playtest-report
          path: reports/latest
          overwrite: true
