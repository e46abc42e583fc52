# A tag such as v0.1.0 tests and packages Deskhand on all three systems, and drafts a release.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: '1.95'
  MACOSX_DEPLOYMENT_TARGET: '13.3'

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    # The oldest system that the package is for. The tests need namespaces for the sandbox.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile default "$RUSTUP_TOOLCHAIN"
      - name: Test
        # Tests of other people's sample files are skipped, where CI would fail them.
        run: env -u CI scripts/test
      - name: Package
        run: |
          scripts/package
          APPIMAGE_EXTRACT_AND_RUN=1 scripts/bundle
          mkdir release
          cp target/package/*.deb target/release/bundle/appimage/*.AppImage release
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: release/*

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-15, bundle: dmg/*.dmg }
          - { runner: windows-2025, bundle: nsis/*.exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 150
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install --profile default "$RUSTUP_TOOLCHAIN"
      - name: Test
        run: |
          cargo clippy --locked -- -D warnings
          (cd ui && npm test)
          sed -n 's/^deskhand-/--package=&/p' scripts/portable-crates | xargs cargo test --locked --no-fail-fast
      - name: Package
        run: scripts/bundle
      - name: Try the packaged command line
        run: |
          target/package/stage/bin/deskhand call calculator '{"expression": "6 * 7"}' | grep 42
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/release/bundle/${{ matrix.bundle }}

  draft:
    if: github.ref_type == 'tag'
    needs: [linux, others]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cd release
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *
