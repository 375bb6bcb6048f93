"""Files that tests cannot depend on unless something says so: the candidates for the allowlist."""

import re

from ak_discover.paths import base_name, escape, join
from ak_discover.tree import Tree, matcher
from ak_documents.errors import AkError

PROSE = (".md", ".mdx", ".rst", ".adoc")
# A tool's settings matter to the tests that run that tool.
TOOLS = {
    "eslint": [".eslint*", "eslint.config.*"],
    "prettier": [".prettier*", "prettier.config.*", ".editorconfig"],
    "biome": ["biome.json{,c}"],
    "oxlint": [".oxlintrc*"],
    "oxfmt": [".oxfmtrc*"],
    "stylelint": [".stylelint*", "stylelint.config.*"],
    "knip": ["{,.}knip.*"],
    "size-limit": [".size-limit*"],
    "commitlint": [".commitlintrc*", "commitlint.config.*"],
    "markdownlint": [".markdownlint*"],
    "cspell": ["{,.}cspell*"],
    "codespell": [".codespell*"],
    "typos": ["{,.,_}typos.toml"],
    "yamllint": [".yamllint*"],
    "ruff": ["{,.}ruff.toml"],
    "flake8": [".flake8"],
    "pylint": ["{,.}pylintrc"],
    "isort": [".isort.cfg"],
    "mypy": ["{,.}mypy.ini"],
    "pyright": ["pyrightconfig.json"],
    "pre-commit": [".pre-commit-config.yaml"],
    "rustfmt": ["{,.}rustfmt.toml"],
    "clippy": ["{,.}clippy.toml"],
    "cargo-deny": ["deny.toml"],
    "golangci-lint": [".golangci.*"],
    "goreleaser": [".goreleaser.*"],
    "typedoc": ["typedoc.json"],
}
# A test that builds the site reads all of it.
READERS = {tool: ["docs", "doc", "mkdocs*.y{,a}ml"] for tool in ("mkdocs", "sphinx-build", "vitepress", "docusaurus")}
_SETTINGS = [glob for globs in TOOLS.values() for glob in globs]
_FOLDERS = ["docs", "doc", "_examples", ".changeset", ".changelog", "changelog.d", "newsfragments", "rfcs", ".changes"]
_FOLDERS += [".vscode", ".idea", ".zed", ".devcontainer", ".husky", ".cursor", ".claude", ".gemini", ".agents"]
_GLOBS = [
    *(f"*{suffix}" for suffix in PROSE),
    *(f"**/{name}.md" for name in ("README", "CHANGELOG", "AGENTS", "CLAUDE")),
    *(f"{name}{{,.txt,-*}}" for name in ("LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CHANGES", "README")),
    *("UNLICENSE", "CITATION.cff", "CODEOWNERS", "FUNDING.json", "*.{png,gif,jpg,svg}"),
    *(".gitignore", ".mailmap", ".git-blame-ignore-revs", ".nvim.lua", ".all-contributorsrc", ".lintstagedrc*"),
    *(
        "{,.}readthedocs.y{,a}ml",
        "{,.}codecov.y{,a}ml",
        "{,.}renovate*",
        "mkdocs*.y{,a}ml",
        "netlify.toml",
        "vercel.json",
    ),
    *(".github/*.md", ".github/*_TEMPLATE/**", ".github/CODEOWNERS", ".gitlab/*_templates/**"),
    ".github/{FUNDING,dependabot,renovate,labeler,release,release-drafter,stale,codecov}.*",
    *(".agentkit/bench.json", ".agentkit/config.yaml"),
    *_SETTINGS,
]
# A workflow is inert only if it shows no sign of running tests, or of calling something that might.
_MAY_TEST = re.compile(
    r"(?<!la)(?<!at)test|\b(tox|nox|make|just|task|turbo|nx|hatch|jest|mocha|ava|bazel|ak|cov\w*)\b"
    r"|\b(p?npm|yarn|bun|cargo|poe|pdm) +(?!(install|ci|publish|fmt|clippy|doc|audit|changeset)\b)"
    r"|\./|\.(py|sh|[cm]?[jt]s)\b|\.github/workflows/|workflow_call",
    re.IGNORECASE,
)
is_setting = matcher(_SETTINGS)
# A folder that holds one of these is not inert, be it there today or added later.
TEST_FILES = "**/{test_*.py,*_test.py,conftest.py,test*.txt,*_test.go,*.test.*,*.spec.*,*.test-d.*}"
_is_test = matcher([TEST_FILES])


def inert_globs(tree: Tree) -> list[str]:
    """Those that match a tracked file, and the folder of baselines once there is a bench configuration."""
    folders = [folder for folder in _FOLDERS if not any(map(_is_test, tree.beneath(folder)))]
    candidates = [*(f"{folder}/**" for folder in folders), *_GLOBS, ".as-bench/baselines/**"]
    used = tree.matched(candidates)
    globs = [_plainest(glob, used[glob]) for glob in candidates if glob in used]
    globs += [escape(path) for path in workflows(tree) if not may_run_tests(tree, path)]
    return list(dict.fromkeys([*globs, *_baselines(tree)]))


def _plainest(glob: str, paths: list[str]) -> str:
    return escape(paths[0]) if len(paths) == 1 and "**" not in glob and not glob.endswith(PROSE) else glob


def workflows(tree: Tree) -> list[str]:
    return [path for path in tree.beneath(".github/workflows") if path.endswith((".yml", ".yaml"))]


def may_run_tests(tree: Tree, workflow: str) -> bool:
    text = tree.text(workflow)
    return not text or bool(_MAY_TEST.search(re.sub(r"(?m)(^|\s)(#|shell:).*|https?://\S+", "", text)))


def is_quiet(path: str) -> bool:
    """Whether a package's own file is one whose mentions say nothing about its tests."""
    name = base_name(path)
    return is_setting(name) or name.endswith(PROSE) or name.startswith("LICENSE")


def _baselines(tree: Tree) -> list[str]:
    try:
        if not (config := tree.table(".agentkit/bench.json")):
            return []
    except AkError:  # `ak bench` reports it.
        return []
    modes = config["modes"].values() if isinstance(config.get("modes"), dict) else []
    named = [each.get("baselineDir") for each in modes if isinstance(each, dict)]
    folders = [
        join(each) for each in [config.get("baselineDir", ".as-bench/baselines"), *named] if isinstance(each, str)
    ]
    return [f"{escape(each)}/*.json" for each in folders if each and not each.startswith(("/", ".."))]
