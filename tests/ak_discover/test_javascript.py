import pytest

from ak_documents.errors import AkError
from checkout import statuses
from discovered import BROADENED, Discovered, adopt, needs, package_json, workspace

A, B, C = "@x/a", "@x/b", "@x/c"


@pytest.mark.parametrize("manager", [pytest.param(name, marks=needs(name)) for name in ("npm", "pnpm", "yarn")])
def test_a_fault_is_found_in_a_dependent_through_a_package_without_tests(repo, manager, tmp_path):
    version = "workspace:*" if manager == "pnpm" else "1.0.0"
    repo.write(
        {
            ".gitignore": "node_modules/\n",
            "package.json": {"private": True, **({} if manager == "pnpm" else {"workspaces": ["packages/*"]})},
            **({"pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"} if manager == "pnpm" else {}),
            "packages/a/package.json": package_json(A, "node -e 0"),
            "packages/a/index.js": "exports.value = 1\n",
            "packages/b/package.json": package_json(B, None, dependencies={A: version}),
            "packages/b/index.js": "module.exports = require('@x/a')\n",
            "packages/c/package.json": package_json(C, "node check.js", devDependencies={B: version}),
            "packages/c/check.js": "process.exit(require('@x/b').value - 1)\n",
            "packages/d/package.json": package_json("@x/d", "exit 3; node never.js"),
        }
    )
    quiet = {"npm_config_update_notifier": "false", "npm_config_audit": "false", "XDG_DATA_HOME": str(tmp_path)}
    assert repo.run(manager, "install", "--offline", env=quiet).code == 0
    adopt(repo, {})
    repo.write({"packages/a/index.js": "exports.value = 2\n"})
    receipt = repo.optimize("--run", "--fail-fast", env=quiet).json
    assert (receipt["status"], statuses(receipt)) == ("failed", {A: "passed", C: "failed"})


@pytest.mark.parametrize(
    ("lockfile", "manager"),
    [("package-lock.json", "npm"), ("yarn.lock", "yarn"), ("pnpm-lock.yaml", "pnpm"), ("bun.lock", "bun")],
)
def test_the_lockfile_names_the_manager_and_belongs_to_every_group(repo, lockfile, manager):
    found = Discovered(repo, workspace("a", "b") | {lockfile: "{}", "tsconfig.base.json": "{}"})
    assert found.groups[A].argv == [manager, "run", "test"]
    assert found.runs(lockfile) == found.runs("tsconfig.base.json") == found.runs("package.json") == {A, B}


def test_a_change_to_tests_wakes_no_dependent(repo):
    files = workspace("a", "b") | {"packages/b/package.json": package_json(B, peerDependencies={A: "*"})}
    found = Discovered(repo, files | {"packages/a/src/near.spec.js": ""})
    assert found.runs("packages/a/src/index.js") == {A, B}
    assert found.runs("packages/a/test/index.test.js") == found.runs("packages/a/src/near.spec.js") == {A}
    assert found.runs("packages/b/src/index.js") == {B}
    assert found.runs("README.md") == set()
    assert found.runs("packages/new/index.js") == BROADENED


TSCONFIG = '{"compilerOptions": {"baseUrl": ".", /* alias */ "paths": {"~a/*": ["packages/a/src/*"],},},}'


@pytest.mark.parametrize(
    "files",
    [
        {"packages/b/src/use.js": "import { value } from '@x/a'"},
        {"packages/b/src/use.js": "const a = await import(`@x/a/src/index.js`)"},
        {"packages/b/src/use.ts": "export * from '../../a/src/index.js'"},
        {"packages/b/src/use.js": "require('../../a')"},
        {"packages/b/src/use.js": "require('../../a/dist/built.js')"},
        {"packages/b/src/use.js": "spawn(path.join(__dirname, '..', '..', 'a', 'src', name))"},
        {"packages/b/src/use.ts": "import { value } from '~a/index'", "tsconfig.json": TSCONFIG},
        {"packages/b/tsconfig.json": {"references": [{"path": "../a"}]}},
        {"packages/b/vitest.config.js": "export default { alias: { a: '../a/src' } }"},
        {"packages/b/package.json": package_json(B, "node ../a/src/index.js")},
        {"packages/b/package.json": package_json(B, dependencies={"other": "file:../a"})},
        {"packages/b/package.json": package_json(B, dependencies={"other": "workspace:@x/a@*"})},
        {"packages/b/package.json": package_json(B, jest={"moduleNameMapper": {"a": "<rootDir>/../a/src"}})},
        {"packages/b/src/use.js": "require('../../../lib/x')", "lib/x.js": "require('../packages/a/src')"},
        {"packages/b/playwright.config.js": "export default { command: 'pnpm --filter @x/a start' }"},
        {"packages/b/package.json": package_json(B, "./run"), "packages/b/run": "#!/bin/sh\nnode ../a/src/index.js"},
        {
            "packages/b/package.json": package_json(B, "playwright test"),
            "packages/a/package.json": package_json(A, scripts={"test": "jest", "start": "next start"}),
        },
        {"packages/b/project.json": {"implicitDependencies": [A]}, "nx.json": {}},
    ],
    ids=lambda files: str(next(iter(files.values())))[-40:],
)
def test_an_undeclared_dependency_is_an_edge(repo, files):
    found = Discovered(repo, workspace("a", "b", "c") | files)
    assert found.runs("packages/a/src/index.js") == {A, B}
    assert found.runs("packages/b/src/index.js") == {B}


def test_a_link_into_another_package_is_an_edge(repo):
    repo.write(workspace("a", "b"))
    (repo.root / "packages/b/src/linked.js").symlink_to("../../a/src/index.js")
    assert Discovered(repo, {}).runs("packages/a/src/index.js") == {A, B}


@pytest.mark.parametrize(
    "files",
    [
        {"packages/b/test/use.js": "require('../../a/test/helper')"},
        {"packages/b/test/use.js": "require('@x/a/test/helper')"},
        {"jest.config.js": "exports.setupFiles = ['<rootDir>/packages/a/test/helper.js']"},
        {"packages/b/test/use.js": "require('../../../lib/x')", "lib/x.js": "require('../packages/a/test/helper')"},
        {
            "packages/b/test/use.js": "require('@x/a/testing')",
            "packages/a/package.json": package_json(A, exports={"./testing": "./test/helper.js"}),
        },
        {"packages/b/test/use.js": "require('@x/a')", "packages/a/src/index.js": "require('../test/helper')"},
    ],
)
def test_a_helper_that_others_import_is_no_test_path(repo, files):
    helpers = {"packages/a/test/helper.js": "require('./inner')", "packages/a/test/inner.js": ""}
    found = Discovered(repo, workspace("a", "b") | helpers | files)
    assert found.runs("packages/a/test/helper.js") == found.runs("packages/a/test/inner.js") == {A, B}
    assert found.runs("packages/a/test/index.test.js") == {A}


def test_a_fixture_that_another_package_reads_runs_both(repo):
    files = {"packages/a/test/data.json": "1", "packages/b/test/use.js": "read('../a/test/data.json')"}
    found = Discovered(repo, workspace("a", "b") | files)
    assert found.runs("packages/a/test/data.json") == {A, B}
    assert found.runs("packages/a/src/index.js") == {A}


@pytest.mark.parametrize(
    "code",
    [
        "import text from '../../../README.md?raw'",
        "read(`${process.cwd()}/../../README.md`)",
        "read(__dirname + '/../../../README.md')",
        "globSync('**/*.{js,md}', { cwd: root })",
    ],
)
def test_prose_that_a_test_reads_runs_it(repo, code):
    assert Discovered(repo, workspace("a", "b") | {"packages/a/test/docs.js": code}).runs("README.md") == {A}


def test_a_name_in_common_is_no_edge(repo):
    files = {"packages/b/src/a.js": "", "packages/b/src/deep/use.js": "require('../a'); expect(kind).toBe('a')"}
    assert Discovered(repo, workspace("a", "b") | files).runs("packages/a/src/index.js") == {A}


def test_shared_settings_pass_on_what_they_load_but_not_their_list_of_packages(repo):
    config = "export default { projects: ['packages/*', './packages/a'], setupFiles: ['./support/setup.js'] }"
    found = Discovered(repo, workspace("a", "b") | {"vitest.config.js": config, "support/setup.js": ""})
    assert found.runs("support/setup.js") == found.runs("vitest.config.js") == {A, B}
    assert found.runs("packages/a/src/index.js") == {A}


def test_a_package_runs_for_one_nested_in_it(repo):
    files = workspace("a", "b", workspaces=["packages/**"]) | {"packages/a/inner/package.json": package_json("inner")}
    assert Discovered(repo, files).runs("packages/a/inner/index.js") == {A, "inner"}


@pytest.mark.parametrize(
    ("script", "groups"),
    [
        ("turbo run test", {A}),
        ("npm run build && npm test --workspaces", {A}),
        ("pnpm -r test", {A}),
        ("yarn workspaces run test", {A}),
        ("vitest run && pnpm -r test", {A, "top"}),
        ("node --test e2e", {A, "top"}),
    ],
)
def test_the_top_is_a_group_unless_it_only_delegates(repo, script, groups):
    assert set(Discovered(repo, workspace("a", name="top", scripts={"test": script})).groups) == groups


def test_one_runner_at_the_top_owns_every_member(repo):
    files = workspace("a", name="top", scripts={"test": "jest"}) | {"packages/a/package.json": package_json(A, None)}
    found = Discovered(repo, files)
    assert found.runs("packages/a/src/index.js") == found.runs("packages/a/test/index.test.js") == {"top"}


def test_an_unused_package_is_allowlisted_unless_it_has_tests_that_nothing_runs(repo):
    files = workspace("a", "b", workspaces=["packages/*", "examples/*", "!examples/left"])
    files |= {"packages/b/package.json": package_json(B, 'echo "Error: no test specified" && exit 1')}
    files |= {"examples/one/package.json": package_json("one", None, dependencies={A: "*"}), "examples/one/x.js": ""}
    found = Discovered(repo, files | {"examples/left/package.json": package_json("left")})
    assert set(found.groups) == {A}
    assert found.runs("examples/one/x.js") == set()
    assert found.runs("packages/b/src/index.js") == BROADENED


def test_the_script_is_chosen_or_named(repo):
    scripts = {"test:lib": "vitest", "test:e2e": "playwright test"}
    files = workspace("a", "b") | {"packages/b/package.json": package_json(B, None, scripts=scripts)}
    assert [group.argv[-1] for group in Discovered(repo, files).groups.values()] == ["test", "test:lib"]
    assert [group.argv[-1] for group in Discovered(repo, {}, "test:e2e").groups.values()] == ["test:e2e"]
    with pytest.raises(AkError, match='has the script "tset"') as raised:
        Discovered(repo, {}, "tset")
    assert "test, test:e2e, test:lib" in raised.value.hint


def test_turborepo_is_called_only_to_build_prerequisites(repo):
    found = Discovered(repo, workspace("a", "b") | {"turbo.json": {"tasks": {"test": {}}}})
    assert found.groups[A].argv == ["npm", "run", "test"]
    tasks = {"test": {"dependsOn": ["^build"]}, "@x/b#test": {"dependsOn": ["@x/a#build"]}}
    tasks["build"] = {"inputs": ["$TURBO_ROOT$/docs/api.md"]}
    files = {"turbo.json": {"globalDependencies": ["*.md"], "tasks": tasks}, "docs/api.md": "", "docs/other.md": ""}
    found = Discovered(repo, files)
    assert found.groups[A].argv == ["npx", "--no-install", "turbo", "run", "test", "--filter=@x/a", "--force"]
    assert found.groups[A].cwd == "."
    assert found.runs("packages/a/src/index.js") == found.runs("README.md") == {A, B}
    assert (A in found.runs("docs/api.md"), found.runs("docs/other.md")) == (True, set())


def test_nx_is_called_with_its_own_name_for_the_project(repo):
    nx = {
        "namedInputs": {"default": ["shared"], "shared": ["{workspaceRoot}/docs/**/*"]},
        "targetDefaults": {"test": {"dependsOn": ["^build"]}},
    }
    found = Discovered(
        repo, workspace("a") | {"nx.json": nx, "packages/a/project.json": {"name": "a"}, "docs/x.md": ""}
    )
    assert found.groups[A].argv == ["npx", "--no-install", "nx", "run", "a:test", "--skip-nx-cache"]
    assert found.runs("docs/x.md") == {A}
