# shellcheck shell=bash
# Shared by the scripts here: where things are, messages, and slow steps that run once per machine.

# shellcheck disable=SC2034
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${HOLDFAST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/holdfast}

say() {
    printf 'holdfast: %s\n' "$*" >&2
}

fail() {
    say "$@"
    exit 1
}

# cached NAME STAMP FUNCTION [ARGUMENT...]
#
# Has FUNCTION fill the directory $cache/NAME, which it gets as its first argument, unless that was done with the same
# STAMP. Concurrent callers wait for one build, and an interrupted build starts again.
cached() {
    local name=$1 stamp=$2 function=$3
    local directory=$cache/$name
    shift 3
    is_cached "$directory" "$stamp" && return
    mkdir -p "$cache"
    (
        flock 9
        is_cached "$directory" "$stamp" && exit
        say "preparing $name in $cache, once (log: $directory.log)"
        rm -rf "$directory"
        # A failure inside a condition would not stop the function, so its status is read afterwards.
        set +e
        (
            set -e
            "$function" "$directory" "$@"
        ) >"$directory.log" 2>&1 9>&-
        status=$?
        if [[ $status != 0 ]]; then
            tail -n 30 "$directory.log" >&2
            fail "could not prepare $name"
        fi
        echo "$stamp" >"$directory/.stamp"
    ) 9>"$directory.lock"
}

is_cached() {
    [[ -f $1/.stamp && $(<"$1/.stamp") == "$2" ]]
}

# install_from_conda PREFIX PACKAGE...: a FUNCTION for `cached`.
install_from_conda() {
    local prefix=$1
    shift
    command -v micromamba >/dev/null ||
        fail "$* comes from conda-forge, which needs micromamba on PATH: it is one file," \
            "see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

debian_codename() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# The address of the Debian archive that this system's APT uses.
debian_mirror() {
    local codename mirror
    codename=$(debian_codename)
    # shellcheck disable=SC2016
    mirror=${HOLDFAST_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' "Codename: $codename" "Origin: Debian" |
        head -n 1)}
    [[ -n $mirror ]] || fail "APT lists no Debian archive: run \`apt-get update\`, or name one in HOLDFAST_DEBIAN_MIRROR"
    echo "$mirror"
}

# apt_for SUITE COMMAND [ARGUMENT...]
#
# Runs apt-get on the packages and sources of one Debian suite. Its state is kept in the current directory, so this needs
# no root and leaves the system's own lists alone.
apt_for() {
    local suite=$1 state=$PWD/apt-$1 mirror
    shift
    local options=(-o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
    if [[ ! -d $state ]]; then
        mirror=$(debian_mirror)
        mkdir -p "$state"/{lists/partial,cache,parts}
        printf '%s %s %s main\n' deb "$mirror" "$suite" deb-src "$mirror" "$suite" >"$state/sources.list"
        apt-get "${options[@]}" --error-on=any update
    fi
    apt-get "${options[@]}" "$@"
}

# expect_ocaml VERSION RELEASE ORIGIN: Debian's newer suites move on, and the tests must not follow them unnoticed.
expect_ocaml() {
    [[ $2 == "$1".* ]] ||
        fail "$3 now has OCaml $2, not $1: correct scripts/ocaml-versions.txt and scripts/ocaml-compilers.txt"
}
