#!/bin/sh
# Prints the path of a holdfast-types that may suit a program, building it first if the cache lacks it. It prints
# nothing if there is no further compiler to try. The command holds this script with the reader's sources after it.
#
#     build.sh CACHE VERSION EXECUTABLE NUMBER      the NUMBERth compiler of that version, from 1; EXECUTABLE may be empty
set -eu
cache=$1 executable=$3 number=$4
version=$(echo "$2" | cut -d . -f 1,2)

# Those of the program's own switch or prefix come first.
compilers() {
    directory=$(dirname "$executable")
    if [ -n "$executable" ]; then echo "$directory/ocamlopt"; fi
    while [ "$directory" != / ] && [ "$directory" != . ]; do
        echo "$directory/_opam/bin/ocamlopt"
        directory=$(dirname "$directory")
    done
    echo "$PATH" | tr : '\n' | sed -n 's|^/.*|&/ocamlopt|p'
    printf '%s\n' "${OPAMROOT:-${HOME:-}/.opam}"/*/bin/ocamlopt
}

# A folder on the way to the program may be anyone's, so a compiler there must be the user's or root's.
is_usable() {
    [ -x "$1" ] && [ -n "$(find -H "$1" -prune \( -user 0 -o -user "$(id -u)" \))" ] &&
        [ "$("$1" -version 2>/dev/null | cut -d . -f 1,2)" = "$version" ] &&
        [ -f "$("$1" -where)/compiler-libs/ocamlcommon.cmxa" ]
}

# The file of compat/ with the greatest version that is not after the compiler's.
compat_file() {
    printf '%s\n' v*_*.ml | sed 's/^v//; s/\.ml$//' | sort -t _ -k 1,1n -k 2,2n |
        awk -F _ -v version="$version" '
            BEGIN { split(version, part, ".") }
            $1 * 1000 + $2 <= part[1] * 1000 + part[2] { chosen = "v" $0 ".ml" }
            END { print chosen }'
}

build() {
    awk '$1 == "#file" { close(file); file = $2; next } file { print > file }' "$0" &&
        cp "$(compat_file)" compat.ml && rm v*_*.ml || return
    # shellcheck disable=SC2046
    "$compiler" -w -a -I +compiler-libs -I +unix ocamlcommon.cmxa unix.cmxa \
        $("$compiler" -depend -sort ./*.mli ./*.ml) -o holdfast-types
}

compiler=$(compilers | while IFS= read -r found; do
    if is_usable "$found"; then printf '%s\t%s\n' "$("$found" -where)" "$found"; fi
done | awk -F '\t' -v number="$number" '!seen[$1]++ && ++count == number { print $2 }')
[ -n "$compiler" ] || exit 0

libraries=$("$compiler" -where)
reader=$cache/reader-$version-$({ echo "$libraries" && cat "$0" "$libraries/compiler-libs/ocamlcommon.cmxa"; } | cksum | tr ' ' -)
if [ ! -x "$reader" ] && [ ! -f "$reader.log" ]; then
    find "$cache" -name 'reader-*' -prune -atime +60 -exec rm -rf {} +
    work=$(mktemp -d "$reader.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
    if (cd "$work" && build) >"$work/log" 2>&1 </dev/null; then
        mv "$work/holdfast-types" "$reader"
    else
        mv "$work/log" "$reader.log"
        echo "holdfast: $compiler could not build the reader of build files; to try again, remove $reader.log" >&2
    fi
fi
if [ -x "$reader" ]; then echo "$reader"; fi
exit 0
