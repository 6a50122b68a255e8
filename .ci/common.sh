# shellcheck shell=bash
# What the scripts in this folder share. Each one sources it, and then runs in the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${SAVEGAME_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/savegame-ci}

step() {
    printf '\n%(%T)T == %s\n' -1 "$*"
    "$@"
}

fail() {
    echo "error: $*" >&2
    exit 1
}

# .ci/run has two scripts going at once, and both may install something.
one_at_a_time() {
    mkdir -p "$tools"
    (
        flock 9
        "$@" 9>&-
    ) 9>"$tools/installing"
}

install_debian_packages() {
    step apt-get update --quiet
    step env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "$@"
}

# Usage: use_conda_packages NAME PACKAGE...
# Installs the packages once, outside the checkout, and puts their programs first on PATH.
use_conda_packages() {
    one_at_a_time install_conda_packages "$@"
    PATH=$tools/$1/bin:$PATH
}

install_conda_packages() {
    local prefix=$tools/$1
    shift
    # The list is written last, so an install that was cut off starts again.
    if [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "micromamba is needed to install $*;" \
                "get it from https://mamba.readthedocs.io and put it on PATH" >&2
            exit 2
        fi
        rm -rf "$prefix"
        step micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
        echo "$*" >"$prefix/installed"
    fi
}

minimum_rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)

# Exactly the stated minimum, whatever is installed. The snapshots of compile errors have its wording.
use_minimum_rust() {
    if [[ $(rustc --version) != "rustc $minimum_rust.0 "* ]]; then
        use_conda_packages "rust-$minimum_rust.0" "rust=$minimum_rust.0"
    fi
}

# The runtime's features, one a line. Those for other versions of a crate, such as `glam-0_33`, share
# the code of its main feature, so only the run of clippy with all features checks them.
runtime_features() {
    sed -n '/^\[features\]/,/^\[/s/^\([a-z0-9_-]*\) = .*/\1/p' runtime/Cargo.toml | grep -Evx 'default|.*-[0-9_]+'
}

cross_rust=1.96.0

# A toolchain with the standard library for other systems, whatever the installed one has.
use_cross_toolchain() {
    use_conda_packages "rust-$cross_rust" "rust=$cross_rust" \
        rust-std-{wasm32-unknown-unknown,x86_64-pc-windows-msvc,aarch64-apple-darwin}="$cross_rust"
}

# A toolchain for `-Zbuild-std`, for the systems whose standard library conda-forge lacks.
use_toolchain_with_source() {
    use_conda_packages "rust-$cross_rust-source" {rust,rust-src}="$cross_rust"
    export RUSTC_BOOTSTRAP=1
}

# Usage: need_debian_packages "PROGRAM_OR_LIBRARY..." PACKAGE...
# Installs the packages if one of the programs or shared libraries is missing.
need_debian_packages() {
    local needed all_needed=$1
    shift
    for needed in $all_needed; do
        command -v "$needed" >/dev/null && continue
        [[ $(/sbin/ldconfig -p 2>/dev/null) == */"$needed"* && $needed == *.so.* ]] && continue
        if [[ $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
            echo "$needed is needed; install $*" >&2
            exit 2
        fi
        one_at_a_time install_debian_packages "$@"
        return
    done
}

need_chromium() {
    need_debian_packages 'chromium chromedriver' chromium chromium-driver
}

# Usage: on_a_screen COMMAND...
# Runs the command under Xvfb, with what the editor needs to open a window and a test needs to use it.
on_a_screen() {
    need_debian_packages \
        'import xauth xdotool xvfb-run libEGL.so.1 libGL.so.1 libXcursor.so.1 libXi.so.6 libxkbcommon-x11.so.0' \
        imagemagick xauth xdotool xvfb libegl1 libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxkbcommon-x11-0
    env -u WAYLAND_DISPLAY xvfb-run --auto-servernum --server-args='-screen 0 1280x800x24' "$@"
}

use_seaweedfs() {
    use_conda_packages seaweedfs-4.18 seaweedfs=4.18
    # The client would otherwise send its requests to a proxy from the environment.
    export NO_PROXY=127.0.0.1${NO_PROXY:+,$NO_PROXY}
}

# Usage: linting COMMAND...
# Makes clippy the compiler of our crates, so that large dependencies are not checked and then built as well.
linting() {
    RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver) CLIPPY_ARGS=-Dwarnings "$@"
}

# For an integration, in its own folder. Arguments go to clippy and rustdoc.
# Not `--locked`: its lock file also lists the runtime's dependencies, and follows them.
lint_workspace() {
    step cargo fmt --check
    step cargo clippy --workspace --all-targets "$@" -- -D warnings
    step env RUSTDOCFLAGS='-D warnings' cargo doc --no-deps "$@"
}
