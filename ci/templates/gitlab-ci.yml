# Fails a merge request that makes a program slower. Copy the job into .gitlab-ci.yml.
#
# 1. Set the CI/CD variable IKBENCH_SOURCE to where git can fetch ikbench, and IKBENCH_REF to a
#    commit or a tag.
# 2. Set SUITE and PACKAGES below.
# 3. Write the suite, with your own build and program:
#
#      build: [make, bench]
#      benchmarks:
#        - name: bench
#          workload: command
#          with: {run: [./bench]}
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
    PACKAGES: g++ make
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
    - >-
      "$work/ikbench/build/ikbench" run "$SUITE" --against "$base"
      --report junit=report.xml --export evidence
  artifacts:
    when: always
    paths: [report.xml, evidence]
    reports:
      junit: report.xml
