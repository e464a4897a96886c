# Sourced from the repository's root by the scripts that build the R package. It leaves them in an empty folder
# that is removed at the end, with `repository` and the workspace's `CARGO_TARGET_DIR` set.
sh r/tools/require.sh ggplot2 loo posterior rstantools knitr rmarkdown pandoc "$@"

repository="$(pwd)"
mkdir -p "${CARGO_TARGET_DIR:=target}"
CARGO_TARGET_DIR="$(cd "$CARGO_TARGET_DIR" && pwd)"
export CARGO_TARGET_DIR
export LC_ALL=C.UTF-8
[ "$(uname)" != Darwin ] || LC_ALL=en_US.UTF-8

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"

# With no repository to ask, R CMD check needs no network.
use_no_repository() {
    mkdir -p repository/src/contrib
    : >repository/src/contrib/PACKAGES
    echo "options(repos = c(CRAN = 'file://$work/repository'))" >profile.R
    export R_PROFILE_USER="$work/profile.R"
}
