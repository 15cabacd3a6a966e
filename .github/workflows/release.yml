name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  library:
    # Zig links for every platform, so one kind of machine builds them all.
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        platform: [linux.x86_64, linux.arm64, windows.x86_64, macos]
    steps:
      - uses: actions/checkout@v5
      - run: cargo xtask library ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.platform }}
          path: dist/libraries/
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          path: dist/libraries
          merge-multiple: true
      - run: cargo xtask package --from dist/libraries
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test -f "dist/geodesic-${GITHUB_REF_NAME#v}.zip"
      - uses: actions/upload-artifact@v4
        with:
          name: zip
          path: dist/*.zip
          if-no-files-found: error

  try:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: zip
          path: dist
      - run: cargo xtask test --package dist/*.zip

  publish:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: zip
      - run: gh release create "$GITHUB_REF_NAME" geodesic-*.zip --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
