import pytest

from checkout import MANIFEST, group, manifest


@pytest.fixture
def base(repo):
    """The first commit of `repo`, where api depends on core. A group fails while its folder holds `broken`."""
    edges = {"core": [], "api": ["core"], "far": []}
    groups = (group(name, f"test ! -e {name}/broken", depends_on=needs) for name, needs in edges.items())
    return repo.commit({MANIFEST: manifest(*groups, allowlist=["*.md"])})
