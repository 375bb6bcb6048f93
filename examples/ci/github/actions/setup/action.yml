name: Set up
description: Installs ak and what the tests need. Every job uses it, so that all have the same environment.
runs:
  using: composite
  steps:
    - name: Install ak
      shell: bash
      env:
        # EDIT: the Git URL or wheel URL that you get ak from. It is not on PyPI, so never install it by name.
        AK_SOURCE: git+https://git.example.com/ak.git@COMMIT
      run: pipx install "ak @ $AK_SOURCE"
    # EDIT: add the steps that install your project and its test tools. What they create must be ignored by Git.
