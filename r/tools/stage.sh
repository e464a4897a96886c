#!/bin/sh
# Copies the package into a new folder with real files in place of its links, for systems on which Git makes
# none. `R CMD build FOLDER` or `R CMD INSTALL --build FOLDER` then works anywhere.
set -eu
folder="${1:?usage: sh r/tools/stage.sh FOLDER}"
repository="$(dirname "$0")/../.."

mkdir "$folder"
cp -RPp "$repository/r/." "$folder"
rm -rf "$folder/src/workspace"
mkdir "$folder/src/workspace"
cp -Rp "$repository/Cargo.toml" "$repository/Cargo.lock" "$repository/crates" "$folder/src/workspace"
