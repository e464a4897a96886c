# Sourced from the repository's root by the scripts that build for other systems. Their work goes in target/systems.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}/systems"
mkdir -p "$CARGO_TARGET_DIR"

# Installs the Debian packages that are missing.
need_packages() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

has_targets() {
  local target
  for target; do
    [ -d "$(rustc --print target-libdir --target "$target")" ] || return 1
  done
}

# Whether the targets must come from conda-forge: they are not installed, and micromamba is.
needs_conda() {
  ! has_targets "$@" && command -v micromamba >/dev/null
}

# Puts conda-forge's Rust first on the path, with the libraries for Windows and macOS and their source. It can be a few
# releases older than the project's, so Cargo then needs --ignore-rust-version.
use_conda_rust() {
  local prefix="$CARGO_TARGET_DIR/rust"
  [ -x "$prefix/bin/rustc" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge --no-deps \
    rust rust-src rust-std-{"$(rustc --print host-tuple)",x86_64-pc-windows-msvc,aarch64-apple-darwin}
  export PATH="$prefix/bin:$PATH"
}
