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
      - uses: actions/checkout@v6
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.TREADLAB_REPOSITORY }}
          ref: ${{ vars.TREADLAB_REF }}
          token: ${{ secrets.TREADLAB_TOKEN || github.token }}
          path: .treadlab
          persist-credentials: false
      # GOWORK keeps these two steps out of a go.work of yours, which does not list treadlab.
      - uses: actions/setup-go@v6
        with:
          go-version-file: .treadlab/go.mod
          cache-dependency-path: .treadlab/go.sum
        env:
          GOWORK: "off"
      - name: Build treadlab
        run: go install ./cmd/treadlab
        working-directory: .treadlab
        env:
          CGO_ENABLED: "0"
          GOWORK: "off"
      - name: Give programs their screens and namespaces
        if: ${{ hashFiles('treadlab.toml') != '' }}
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends xvfb libgl1 libgl1-mesa-dri libglx-mesa0 \
            libxcursor1 libxi6 libxinerama1 libxrandr2 libxxf86vm1 tesseract-ocr
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # setup-go allows only the Go that it installed, and your go.mod or go.work may ask for a later one.
      - run: treadlab run
        env:
          GOTOOLCHAIN: auto
      - uses: actions/upload-artifact@v7
        id: report
        if: ${{ !cancelled() && hashFiles('reports/latest/report.json') != '' }}
        with:
          name: playtest-report
          path: reports/latest
          overwrite: true
      # A job summary cannot load the report's pictures, so it gives their paths.
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('reports/latest/report.md') != '' }}
        run: |
          {
            echo "[Download the report]($REPORT_URL) for its pictures and index.html."
            sed -E 's#!\[(\\.|[^]\\])*]\((artifacts/[^)]*)\)#<code>\2</code>#g' reports/latest/report.md
          } >> "$GITHUB_STEP_SUMMARY"
        env:
          REPORT_URL: ${{ steps.report.outputs.artifact-url }}
