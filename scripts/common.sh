# shellcheck shell=bash
# Sourced by the other scripts. Stops them at the first error, and moves to the checkout's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# To build egret and decode video.
PACKAGES=(
    gcc libc6-dev make pkg-config
    libcsv-dev libcurl4-gnutls-dev libgdk-pixbuf-2.0-dev libgstreamer-plugins-base1.0-dev
    libinih-dev libjansson-dev libmicrohttpd-dev libmosquitto-dev libsqlite3-dev libsystemd-dev
    libturbojpeg0-dev libuv1-dev libxml2-dev libyaml-dev zlib1g-dev
    gstreamer1.0-libav gstreamer1.0-plugins-bad gstreamer1.0-plugins-base gstreamer1.0-plugins-good
    gstreamer1.0-plugins-ugly
)

say() {
    echo "$*" >&2
}

die() {
    say "$(basename "$0"): $*"
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "sudo is missing; run this as root, then try again: $*"
    fi
}

# Installs whichever are missing of egret's own Debian packages and those named.
install_packages() {
    local package missing=()
    command -v apt-get >/dev/null || die "this needs Debian's apt-get, to install: ${PACKAGES[*]} $*"
    for package in "${PACKAGES[@]}" "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >&2
    # Debian starts a broker with the package, but the tests run their own.
    if [[ " ${missing[*]} " == *" mosquitto "* && -d /run/systemd/system ]]; then
        as_root systemctl disable --now mosquitto.service
    fi
}

# Takes make's arguments.
build() {
    say "Building"
    make --silent --jobs="$(nproc)" "$@"
}
