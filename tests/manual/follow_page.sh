#!/usr/bin/env bash
# Checks a page's links, and runs its commands in what looks like a built clone with a user's files.
# Usage: follow_page.sh PAGE BUILD WORKER   (on a GPU, WORKER may be BUILD/cutune-worker)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source=$(realpath "$here/../..")
page=$source/$1 build=$(realpath "$2") worker=$(realpath "$3")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$page: $*" >&2
  exit 1
}

anchors_of() { sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

while IFS='#' read -r file anchor; do
  target=$(dirname "$page")/${file:-$(basename "$page")}
  [[ -e $target ]] || fail "a link leads to $file, which is not there"
  [[ -z $anchor ]] || grep -qx -- "$anchor" <(anchors_of "$target") || fail "$file has no #$anchor"
done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")

cd "$scratch"
cp -r "$here/files/." "$source"/{configs,examples} .
mkdir build
ln -s "$build"/{cutune-*,*.cmake,*.so,include,kernels,lib} build
ln -sf "$worker" build/cutune-worker
cp "$build/cutune" build
sed "s|@HERE@|$PWD|" compile_commands.json.in >build/compile_commands.json
for name in h100 h200 base new; do
  gzip -dc "examples/reports/$([[ $name = h200 ]] && echo h200 || echo h100).json.gz" >"$name.json"
done
for name in a100.t4 results; do
  build/cutune report h100.json --result 4 --format t4 | gzip >"$name.json.gz"
done
# The project's scripts build it, test it or measure it. Here they need only exist.
while read -r script; do
  install -D /bin/true "$script"
done < <(cd "$source" && find scripts -type f -executable)
export HOME=$scratch PATH=$scratch/build:$PATH
unset XDG_CACHE_HOME XDG_STATE_HOME XDG_DATA_HOME CUTUNE_PLUGIN_PATH

# shellcheck disable=SC2317 # The page calls them.
{
  # These would change the machine.
  pip() { :; }
  sudo() { :; }

  # Runs the tasks of the array here, one after another.
  sbatch() {
    local last task
    while [[ $1 == --* ]]; do
      [[ $1 != --array=0-* ]] || last=${1#*0-}
      shift
    done
    for ((task = 0; task <= last; ++task)); do
      SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=$((last + 1)) bash "$source/$1" "${@:2}"
    done
  }

  check_flags() {
    local - words word command=tune help
    set +x
    read -ra words <<<"${1%% -- *}"
    [[ ! ${words[1]} =~ ^[a-z]+$ ]] || command=${words[1]}
    help=$(cutune "$command" --help)
    [[ $help == *"Usage: cutune $command "* ]] || fail "there is no command $command"
    for word in "${words[@]}"; do
      [[ $word != -* ]] || grep -qE -- " ${word%%=*}[ ,]" <<<"$help" || fail "$command has no $word"
    done
  }
}

awk -f "$here/commands.awk" "$page" >"$scratch/page.sh"
set -x
# shellcheck source=/dev/null
source "$scratch/page.sh" >/dev/null </dev/null
