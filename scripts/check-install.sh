#!/usr/bin/env bash
# Installs cutune with `cmake --install` and from each package, and uses each as an ordinary user.
# Where nvidia-smi lists a GPU, tuning must give a verified result; elsewhere it must exit with 3.
# Usage: scripts/check-install.sh         clones and builds the last commit, then deletes the clone
#        scripts/check-install.sh BUILD   takes a finished build
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
source=$checkout
scratch=$(mktemp -d -p /tmp) # Another user may not reach $TMPDIR.
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
umask 022

fail() {
  echo "check-install: $*" >&2
  exit 1
}

if (($# > 0)); then
  build=$(cd "$1" && pwd)
else
  git clone --quiet "file://$source" "$scratch/clone"
  source=$scratch/clone build=$scratch/clone/build
  "$source/scripts/build.sh" cutune
fi

# scripts/build.sh installs CMake there if the system's is too old.
PATH=$build/tools/bin:$PATH

prefixes=("$scratch/installed here" "$scratch/tar")
cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "${prefixes[0]}"
package() { cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages" -G "$1" >/dev/null; }
package TGZ
mkdir "$scratch/tar"
tar -xf "$scratch"/packages/*.tar.gz -C "$scratch/tar" --strip-components=1
if command -v dpkg-shlibdeps >/dev/null; then
  package DEB
  dpkg-deb --extract "$scratch"/packages/*.deb "$scratch/deb"
  prefixes+=("$scratch/deb/usr")
  depends=$(dpkg-deb --field "$scratch"/packages/*.deb Depends)
  libraries=(libc6 libfmt libspdlog libssl zlib)
  [[ -f $scratch/deb/usr/lib/cutune/runtime/libstdc++.so.6 ]] || libraries+=(libstdc++)
  for library in "${libraries[@]}"; do
    [[ $depends == *"$library"* ]] || fail "the .deb does not depend on $library: $depends"
  done
  [[ $depends != *cuda* && $depends != *nvidia* ]] || fail "the .deb is tied to a driver: $depends"
fi
rm -rf "$scratch/clone"

as_user=(env -u XDG_CACHE_HOME -u XDG_STATE_HOME -u CUTUNE_PLUGIN_PATH -u TMPDIR)
((EUID != 0)) || as_user+=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)

cutune() { HOME=$PWD "${as_user[@]}" "$prefix/bin/cutune" "$@"; }

# Runs cutune with the arguments after the first, which is text that its output must hold.
expect() {
  local output
  output=$(cutune "${@:2}") || fail "in $prefix, cutune ${*:2} exits with $?: $output"
  [[ $output == *"$1"* ]] || fail "in $prefix, cutune ${*:2} does not say '$1': $output"
}

check_files() {
  local file
  for file in 'man/man1/cutune.1*' bash-completion/completions/cutune 'zsh/*/_cutune' \
    fish/vendor_completions.d/cutune.fish doc/cutune/{LICENSE,README.md,docs/install.md}; do
    [[ $(find "$prefix/share" -path "*/share/$file" -size +0) ]] || fail "$prefix lacks share/$file"
  done
  ! grep -rlF -e "$source/src" -e "$source/kernels" -e "$build/" "$prefix" ||
    fail "those name the source or the build"
  ! find "$prefix" -type l \( -lname '/*' -o -xtype l \) | grep . || fail "those links lead outside"
  ! find "$prefix" \( -name cutune-worker -o -name '*.so' \) -exec readelf -d {} + |
    grep -E 'PATH.*(stubs|:])' ||
    fail "that run path would hide the driver, or search the current directory"
}

# The compiler's own directory does not exist on the machine that a package is installed on.
check_runtime() {
  local program library
  for program in cutune cutune-compiler cutune-worker; do
    library=$(ldd "$prefix/lib/cutune/$program" | sed -n 's/.*libstdc++.so.6 => \(.*\) (0x.*/\1/p')
    [[ $library == "$prefix"/* || $library =~ ^(/usr)?/lib ]] ||
      fail "$program loads libstdc++ from '$library', which is neither in $prefix nor the system's"
  done
}

check_use() {
  expect saxpy list
  expect baseline analyze --kernel saxpy --arch sm_90
  expect 'valid configurations' space spmv
  local status=0
  if nvidia-smi -L >/dev/null 2>&1; then
    expect 'Ready to tune' doctor
    expect 'timed and verified' --kernel saxpy
    expect 'timed and verified' --kernel spmv
    [[ -x $scratch/program ]] ||
      nvcc -o "$scratch/program" "$checkout/scripts/benchmark/heat_and_dust.cu"
    expect '"kernel": "diffuse"' capture --json -o caps --only diffuse -- "$scratch/program"
    expect 'verified on the captured input' --kernel caps
  else
    [[ $(cutune doctor) =~ ok\ +installation ]] || fail "the doctor finds $prefix incomplete"
    cutune --kernel saxpy 2>errors || status=$?
    ((status == 3)) || fail "with no GPU, tuning exits with $status: $(<errors)"
  fi
}

for prefix in "${prefixes[@]}"; do
  cd "$(mktemp -d -p "$scratch")"
  chmod 777 .
  check_files
  check_runtime
  check_use
  echo "Works: ${prefix#"$scratch/"}"
done
