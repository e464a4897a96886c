#!/bin/sh
# Installs what is missing of R, pandoc and the named R packages, from Debian's packages.
set -eu

missing=
command -v Rscript >/dev/null || missing=r-base-core
for name in "$@"; do
    if [ "$name" = pandoc ]; then
        command -v pandoc >/dev/null || missing="$missing pandoc"
    elif ! Rscript -e "quit(status = !nzchar(system.file(package = '$name')))" 2>/dev/null; then
        missing="$missing r-cran-$(echo "$name" | tr '[:upper:]' '[:lower:]')"
    fi
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Install R and these first: $*" >&2
    exit 1
fi
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends r-base-dev $missing
