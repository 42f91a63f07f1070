# The tests that need no GPU. Linux runs everything, with .ci/run.
name: Windows and macOS

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --locked --features vk-mem --bins --examples
      - run: cargo +1.95 test --locked --no-default-features --features files,lod,ragdoll --lib --test files --test shaders --test structure
