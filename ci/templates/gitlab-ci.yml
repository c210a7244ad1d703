# Fails a merge request that makes a program slower. Copy the job into .gitlab-ci.yml.
#
# 1. Set the CI/CD variable IKBENCH_SOURCE to where git can fetch ikbench, and IKBENCH_REF to a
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
speed:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    SUITE: speed.yaml
    PACKAGES: g++ cmake ninja-build
    # Runs in the root of each checkout, and leaves the program in build/.
    BUILD: cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build build
  before_script:
    - apt-get update
    - xargs apt-get install --yes --no-install-recommends ca-certificates git <<<"$PACKAGES"
  script:
    - work=$(mktemp -d)
    - git init --quiet "$work/ikbench"
    - git -C "$work/ikbench" fetch --depth 1 "${IKBENCH_SOURCE:?set this variable}" "${IKBENCH_REF:?set this variable}"
    - git -C "$work/ikbench" checkout --quiet FETCH_HEAD
    - (cd "$work/ikbench" && ci/build)
    # A merged results pipeline has merged the target's tip. Any other starts from where it forked.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git fetch --depth 1 origin "$base"
    # The names are equally long, since a path's length can move a program's stack.
    - git worktree add --detach "$work/old" "$base"
    - git worktree add --detach "$work/new" HEAD
    - (cd "$work/old" && bash -ec "$BUILD")
    - (cd "$work/new" && bash -ec "$BUILD")
    - >-
      "$work/ikbench/build/ikbench" run "$SUITE"
      --set "base=$work/old/build" --set "change=$work/new/build"
      --report junit=report.xml --export evidence
  artifacts:
    when: always
    paths: [report.xml, evidence]
    reports:
      junit: report.xml
