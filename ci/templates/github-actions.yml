# Fails a pull request that makes a program slower. Copy it to .github/workflows/speed.yml.
#
# 1. Set the repository variable IKBENCH_SOURCE to where git can fetch ikbench, and IKBENCH_REF to a
#    commit or a tag.
# 2. Set SUITE, PACKAGES and BUILD below.
# 3. Give the suite a variant for each build. `base` and `change` are their build folders:
#
#      vars: {base: null, change: null}
#      benchmarks:
#        - name: bench
#          workload: command
#          variants: {base: {run: "${path.base}/bench"}, change: {run: "${path.change}/bench"}}
#      gates:
#        - name: no slower
#          benchmark: bench
#          regression: {metric: time, tolerance: 3%}
name: speed

on: pull_request

permissions:
  contents: read

env:
  SUITE: speed.yaml
  PACKAGES: g++ cmake ninja-build
  # Runs in the root of each checkout, and leaves the program in build/.
  BUILD: cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build build
  IKBENCH_SOURCE: ${{ vars.IKBENCH_SOURCE }}
  IKBENCH_REF: ${{ vars.IKBENCH_REF }}

jobs:
  speed:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - name: Install packages
        run: |
          apt-get update
          xargs apt-get install --yes --no-install-recommends ca-certificates git <<<"$PACKAGES"

      - name: Build ikbench
        run: |
          git init --quiet ikbench
          git -C ikbench fetch --depth 1 "${IKBENCH_SOURCE:?set this repository variable}" \
            "${IKBENCH_REF:?set this repository variable}"
          git -C ikbench checkout --quiet FETCH_HEAD
          ikbench/ci/build

      # This is the pull request merged into its base, which is therefore its first parent.
      - uses: actions/checkout@v4
        with:
          path: new
          fetch-depth: 2
          persist-credentials: false

      # The names are equally long, since a path's length can move a program's stack.
      - name: Build the base and the change
        run: |
          git -C new worktree add --detach ../old HEAD^1
          (cd old && bash -ec "$BUILD")
          (cd new && bash -ec "$BUILD")

      - name: Gate the change
        run: |
          ikbench/build/ikbench run "new/$SUITE" \
            --set "base=$PWD/old/build" --set "change=$PWD/new/build" \
            --report junit=report.xml --export evidence

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: speed
          path: |
            report.xml
            evidence
