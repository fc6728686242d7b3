# Publishing needs the repository's Pages source set to "GitHub Actions".
name: Test and publish

on:
  push:
  pull_request:

permissions: {}

# On main, runs take turns, so an older page never replaces a newer one.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.ref != 'refs/heads/main' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      # Pinned, so that a new lint in clippy fails no old commit.
      RUSTUP_TOOLCHAIN: 1.95.0
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          cache: npm
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/spillgate
            ~/.cargo/registry
            target
          key: ubuntu-24.04-rust-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock', 'Cargo.toml', '.cargo/config.toml', 'Makefile') }}
          restore-keys: ubuntu-24.04-rust-${{ env.RUSTUP_TOOLCHAIN }}-
      - run: make test
      # The manual links to the page by its own name, so the site has it under both.
      - name: Make the tested page the index, with the manual beside it
        run: |
          install -D -m 644 dist/spillgate.html build/site/index.html
          install -m 644 dist/spillgate.html dist/manual.html build/site
      - if: github.ref == 'refs/heads/main'
        uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  publish:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
