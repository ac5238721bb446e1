# Attaches the wheels and the source archive to the release of a tag. This workflow has been checked with
# actionlint, and has not yet run on a hosted service.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The test of glibc 2.17 makes a mount namespace, which an ordinary container forbids.
    container:
      image: debian:12
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: grep -q -F "project(Clutch VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: bash .ci/wheels
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/wheels/
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheels
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
