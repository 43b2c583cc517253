name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # PyPI's torch for Linux is a CUDA build of several GB.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
  UV_TORCH_BACKEND: cpu

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      - run: make test-all

  # Pages serves the gh-pages branch, from which Colab also opens the notebooks.
  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-24.04
    concurrency: publish
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      - name: Fill in the addresses
        env:
          SITE_URL: ${{ vars.COURSE_SITE_URL }}
        run: |
          owner=${GITHUB_REPOSITORY_OWNER,,}
          name=${GITHUB_REPOSITORY#*/}
          default="https://$owner.github.io/$name"
          if [ "${name,,}" = "$owner.github.io" ]; then default="https://$owner.github.io"; fi
          echo "COURSE_SITE_URL=${SITE_URL:-$default}" >> "$GITHUB_ENV"
          echo "COURSE_REPOSITORY=$GITHUB_REPOSITORY" >> "$GITHUB_ENV"
      - run: make book
      - name: Refuse to replace a class edition
        run: |
          mkdir "$RUNNER_TEMP/published"
          branch=$(git ls-remote --heads origin gh-pages)
          if [ -n "$branch" ]; then
            git fetch --depth 1 origin gh-pages
            git archive FETCH_HEAD | tar -x -C "$RUNNER_TEMP/published"
          fi
          .venv/bin/python -m course_utils.publishing guard _build/html "$RUNNER_TEMP/published"
        shell: bash
      - uses: peaceiris/actions-gh-pages@v4
        with:
          github_token: ${{ secrets.GITHUB_TOKEN }}
          publish_dir: _build/html
          # CNAME must survive, and so must the wheels that earlier notebooks install.
          keep_files: true
