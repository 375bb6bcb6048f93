# Save as .gitlab-ci.yml, and turn on "Pipelines must succeed".
# A merge request runs the tests that it can affect, over several machines. The default branch runs everything.
workflow:
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [plan, test, receipt]

variables:
  # EDIT: the Git URL or wheel URL that you get ak from. It is not on PyPI, so never install it by name.
  AK_SOURCE: git+https://git.example.com/ak.git@COMMIT
  GIT_DEPTH: "1"

default:
  image: python:3.13
  before_script:
    - python -m venv /opt/ak
    - /opt/ak/bin/pip install "ak @ $AK_SOURCE"
    - ln -s /opt/ak/bin/ak /opt/ak/bin/ak-* /usr/local/bin
    # EDIT: install your project and its test tools. What that creates must be ignored by Git.

.cache: &cache
  key: ak-main
  paths: [.agentkit/cache]
  unprotect: true # Otherwise a merge request cannot read what a protected branch saved.

.merge-request:
  rules:
    - if: $CI_MERGE_REQUEST_IID

plan:
  extends: .merge-request
  stage: plan
  variables:
    GIT_DEPTH: "0"
  cache:
    <<: *cache
    policy: pull
  script:
    - ak test optimize --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --output ak-plan.json
  artifacts:
    paths: [ak-plan.json]

test:
  extends: .merge-request
  stage: test
  parallel: 4 # A shard with nothing to do passes at once.
  cache:
    <<: *cache
    key: ak-shard-$CI_MERGE_REQUEST_IID-$CI_NODE_INDEX # Passes that a later push can reuse.
    fallback_keys: [ak-main]
    when: always # After a failure too, which withdraws an earlier pass.
  script:
    - ak-run ak-plan.json --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --jobs auto > "ak-events-$CI_NODE_INDEX.jsonl"
  artifacts:
    when: always
    paths: [ak-events-*.jsonl]

timing:
  stage: test
  rules:
    - if: $CI_MERGE_REQUEST_IID
      exists: [.agentkit/bench.json]
  variables:
    GIT_DEPTH: "0"
  script:
    - ak bench run --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --report html=ak-timing.html --report junit=ak-timing.xml
  artifacts:
    when: always
    paths: [ak-timing.html]
    reports:
      junit: ak-timing.xml

receipt:
  stage: receipt
  rules:
    - if: $CI_MERGE_REQUEST_IID
      when: always
  script:
    - status=0
    - ak-receipt ak-events-*.jsonl > ak-receipt.json || status=$?
    - ak-report ak-receipt.json || true
    - ak-report ak-receipt.json --format junit > ak-receipt.xml || true
    - ak-report ak-receipt.json --format html > ak-receipt.html || true
    - exit "$status"
  artifacts:
    when: always
    paths: [ak-receipt.json, ak-receipt.html]
    reports:
      junit: ak-receipt.xml

# A harmless commit must never turn a broken branch green. This job starts from an empty cache, and leaves durations
# and a fresh recording for merge requests.
everything:
  stage: test
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    <<: *cache
    policy: push
  script:
    - ak test optimize --all --run --jobs auto --report junit=ak-receipt.xml
    - |
      if grep -q '"narrow" *: *"pytest"' .agentkit/test-impact.json; then ak test record; fi
  artifacts:
    when: always
    reports:
      junit: ak-receipt.xml
