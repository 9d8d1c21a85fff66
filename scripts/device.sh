# shellcheck shell=bash
# Sourced by the scripts that install what they need. Written for bash 3.2, which macOS ships.

has() {
    command -v "$1" >/dev/null 2>&1
}

# Finds cargo, also in a shell that was opened before rustup was installed.
require_cargo() {
    has cargo || PATH="$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin"
    if ! has cargo; then
        echo "cargo was not found. Install Rust from https://rustup.rs and run this again." >&2
        exit 1
    fi
}

# Installs Debian packages if that needs no prompt, and fails otherwise.
apt_install() {
    has apt-get || return 1
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=60)
    if [ "$(id -u)" != 0 ]; then
        has sudo && sudo -n true 2>/dev/null || return 1
        apt=(sudo -n "${apt[@]}")
    fi
    echo "Installing $* with apt." >&2
    # One unreachable source fails the update, though the others may well have the packages.
    "${apt[@]}" update </dev/null >&2 || true
    "${apt[@]}" install -y --no-install-recommends "$@" </dev/null >&2
}

# Given COMMAND=PACKAGE pairs, installs the package of each command that is missing.
require_commands() {
    local pair missing=""
    for pair in "$@"; do
        has "${pair%=*}" || missing="$missing ${pair#*=}"
    done
    # shellcheck disable=SC2086 # It is a list of words.
    if [ -n "$missing" ] && ! apt_install $missing; then
        echo "Install the equivalent of Debian's$missing, and run this again." >&2
        exit 1
    fi
}

has_alsa_headers() {
    has pkg-config && pkg-config --exists alsa
}

# Succeeds if the `device` feature can be built, installing what it needs where that is possible.
prepare_device() {
    if [ "$(uname -s)" != Linux ] || has_alsa_headers; then
        return 0
    fi
    echo "Sound output needs the ALSA headers and pkg-config, which were not found." >&2
    if apt_install libasound2-dev pkg-config && has_alsa_headers; then
        return 0
    fi
    cat >&2 <<'MESSAGE'
They could not be installed from here. To get them:
  Debian, Ubuntu: sudo apt-get install libasound2-dev pkg-config
  Fedora:         sudo dnf install alsa-lib-devel pkgconf-pkg-config
  Arch:           sudo pacman -S alsa-lib pkgconf
MESSAGE
    return 1
}

# Runs `cargo SUBCOMMAND ARGUMENTS...`, with the `device` feature if it can be built.
cargo_with_device() {
    local subcommand=$1
    shift
    require_cargo
    if prepare_device; then
        set -- --features device "$@"
    else
        echo "Going on without a sound device." >&2
    fi
    exec cargo "$subcommand" "$@"
}
