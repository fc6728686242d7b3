# A tag such as v0.1.0 gets a release, with a wheel and the program alone for each platform.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The oldest Python that the package supports.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      # On Linux this builds in a container with an old glibc, so the program runs on older systems.
      - uses: PyO3/maturin-action@v1
        with:
          command: build
          args: --release --out dist
          target: ${{ matrix.target }}
          manylinux: "2_28"
          maturin-version: v1.17.3
          rust-toolchain: 1.95.0
      - name: Test the installed wheel, and check that its version is the tag's
        run: |
          python -m pip install --constraint python/requirements.txt pytest dist/*.whl
          test "$(spillgate --version)" = "spillgate ${GITHUB_REF_NAME#v}"
          python -m pytest python/tests/test_{docs,queue,serve,branches}.py
      - name: Pack the wheel's program, with the licences
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir release
          cp dist/*.whl release
          tar -czf "release/spillgate-${GITHUB_REF_NAME#v}-$TARGET.tar.gz" LICENSE-* \
            -C "$(dirname "$(command -v spillgate)")" spillgate
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: release
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: release
          merge-multiple: true
      - name: Attach the files to the tag's release, and create it if there is none
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null; then
            gh release upload "$GITHUB_REF_NAME" release/* --clobber
          else
            gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
          fi
