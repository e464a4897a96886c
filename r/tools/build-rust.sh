#!/bin/sh
# Builds src/libisomix_r.a. Make runs it in src/, on Windows with Rtools' C compiler as its argument.
#
#   ISOMIX_PROFILE     Cargo's profile: release (the default), or dev, which compiles sooner and fits slower
#   CARGO_TARGET_DIR   an absolute path where Cargo keeps its work between builds
#   ISOMIX_R_LIBRARY   a libisomix_r.a that is already built from the same sources, to use as it is
set -eu

[ -z "${ISOMIX_R_LIBRARY:-}" ] || exec cp "$ISOMIX_R_LIBRARY" libisomix_r.a

PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
if ! command -v cargo >/dev/null; then
    echo "Building isomix from source needs Rust. Install it from https://rustup.rs, or install a binary package." >&2
    exit 1
fi
cargo --version
rustc --version

scratch="$(pwd)/.build"
rm -rf "$scratch"
mkdir -p "$scratch"
trap 'rm -rf "$scratch"' EXIT

if [ -d ../../crates/isomix ] && [ ../../r/src -ef . ]; then
    root=../..
elif [ -d workspace/crates ]; then
    # A source package has only a part of the repository. Lay that part out as the repository does.
    root="$scratch"
    mkdir -p "$root/r/src"
    cp -Rp workspace/crates/. "$root/crates"
    cp -Rp rust "$root/r/src/rust"
    cp workspace/Cargo.lock "$root"
    # Cargo would warn of the settings for the command's crates, which are not in it.
    sed 's|^members = .*|members = ["r/src/rust"]|; /^clap/d; /^isomix-cli/d' workspace/Cargo.toml >"$root/Cargo.toml"
else
    echo "This copy of the package lacks the Rust sources, because Git made no links on this system." >&2
    echo "Give install_git() the argument build = FALSE, or run 'R CMD INSTALL r' in a checkout." >&2
    exit 1
fi

# The source package for CRAN has its crates, and may not use the network, the home folder or more than two cores.
if [ -f workspace/vendor.tar.xz ]; then
    tar -xf workspace/vendor.tar.xz -C .build
    mkdir "$scratch/cargo"
    printf '[source]\ncrates-io.replace-with = "vendored"\nvendored.directory = "vendor"\n' >"$scratch/cargo/config.toml"
    export CARGO_HOME="$scratch/cargo" CARGO_NET_OFFLINE=true CARGO_BUILD_JOBS="${CARGO_BUILD_JOBS:-2}"
fi

target=
if [ $# -gt 0 ]; then
    case "$($1 -dumpmachine)" in
        aarch64*) target=aarch64-pc-windows-gnullvm ;;
        *) target=x86_64-pc-windows-gnu ;;
    esac
    if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
        echo "Rust lacks the target that R needs on Windows. Run 'rustup target add $target', and install again." >&2
        exit 1
    fi
    # A Rust that is hosted on the GNU toolchain links its build scripts with libgcc_eh, which Rtools lacks.
    : >"$scratch/libgcc_eh.a"
    export CC="$1" CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER="${1%% *}" LIBRARY_PATH="${LIBRARY_PATH:-};$scratch"
fi

profile="${ISOMIX_PROFILE:-release}"
output="${CARGO_TARGET_DIR:-$root/target}"
# R's make passes on flags for a job server that Cargo cannot reach.
MAKEFLAGS= cargo build --manifest-path "$root/Cargo.toml" --package isomix-r --profile "$profile" \
    --target-dir "$output" ${target:+--target "$target"}
[ "$profile" != dev ] || profile=debug
cp "$output/$target/$profile/libisomix_r.a" .
