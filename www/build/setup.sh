#!/bin/sh
# Installs what the Makefile needs and the machine lacks, and says so first.
#
#   setup.sh wasm                        Rust's wasm target, clang for SQLite's C, and xz
#   setup.sh linters                     rustfmt and clippy
#   setup.sh python                      Python, for the examples
#   setup.sh venv                        Python 3.11 or later, with virtual environments
#   setup.sh browser                     Chromium and its driver, unless Chrome is installed
#   setup.sh firefox                     Firefox
#   setup.sh crate NAME VERSION PROGRAM  a Rust program, built as PROGRAM (some/folder/bin/name)
set -eu

has() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# system_install WHAT APT DNF PACMAN BREW: the last four are each manager's names for WHAT.
# shellcheck disable=SC2086 # each is a list of words
system_install() {
  if has apt-get; then
    echo "Installing $1 with: apt-get install $2"
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $2
  elif has dnf; then
    echo "Installing $1 with: dnf install $3"
    as_root dnf install -y $3
  elif has pacman; then
    echo "Installing $1 with: pacman -S $4"
    as_root pacman -S --needed --noconfirm $4
  elif has brew; then
    echo "Installing $1 with: brew install $5"
    brew install $5
  else
    echo "Found none of apt-get, dnf, pacman and brew. Install $1, then run make again." >&2
    exit 1
  fi
}

rustup_add() {
  echo "Installing $2 with: rustup $1 add $2"
  rustup "$1" add "$2"
}

case $1 in
  wasm)
    [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] ||
      rustup_add target wasm32-unknown-unknown
    { has llvm-ar && clang --print-targets 2>/dev/null | grep -q wasm32; } ||
      system_install "clang and llvm-ar" "clang llvm" "clang llvm" "clang llvm" llvm
    has xz || system_install xz xz-utils xz xz xz
    ;;
  linters)
    cargo fmt --version >/dev/null 2>&1 || rustup_add component rustfmt
    cargo clippy --version >/dev/null 2>&1 || rustup_add component clippy
    ;;
  python)
    has python3 || system_install Python python3 python3 python python
    ;;
  venv)
    # Debian keeps ensurepip, which `python3 -m venv` needs, in a package of its own.
    has_venv() { python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
    has_venv || system_install "Python with venv" "python3 python3-venv" python3 python python
    if ! has_venv; then
      echo "The tools in python/requirements.txt need Python 3.11 or later, with venv. Put such a" >&2
      echo "python3 first on the PATH, then run make again." >&2
      exit 1
    fi
    ;;
  browser)
    browser=$(node www/build/chromium.mjs path)
    case $browser in
      # For Chrome, wasm-pack downloads a driver if the PATH has none.
      */google-chrome | */google-chrome-stable | */"Google Chrome") exit 0 ;;
    esac
    if [ -n "${CHROMIUM:-}" ]; then exit 0; fi
    if grep -qsx ID=ubuntu /etc/os-release; then
      echo "Ubuntu's Chromium is a snap, which the tests cannot use. Install Google Chrome, or set" >&2
      echo "CHROMIUM to the path of another build of Chromium. Then run make again." >&2
      exit 1
    fi
    { [ -n "$browser" ] && has chromedriver; } ||
      system_install "a browser for the tests" "chromium chromium-driver" "chromium chromedriver" \
        chromium "--cask google-chrome"
    ;;
  firefox)
    if ! node www/build/firefox.mjs; then
      # Debian has only the long-term release, and Ubuntu only the other.
      apt_name=firefox-esr
      if grep -qsi ubuntu /etc/os-release; then apt_name=firefox; fi
      system_install Firefox "$apt_name" firefox firefox "--cask firefox"
    fi
    ;;
  crate)
    if [ ! -x "$4" ]; then
      echo "Installing $2 $3 into ${4%/bin/*} (once; it takes a few minutes)"
      # These tools run for a second at a time, so a quick build matters more than a fast program.
      cargo install "$2" --version "$3" --locked --debug --root "${4%/bin/*}"
    fi
    ;;
esac
