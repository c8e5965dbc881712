# shellcheck shell=bash
# Sourced by the other scripts. Stops them at the first error, and moves to the checkout's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The packages in a field of debian/control, which has one a line.
declared() {
    sed -n "/^$1:/,/^[^ ]/ s/^ \([a-z][^ ]*\),\$/\1/p" debian/control
}

mapfile -t BUILD_PACKAGES < <(printf '%s\n' gcc libc6-dev make && declared Build-Depends)
mapfile -t RUN_PACKAGES < <(declared Depends)
# shellcheck disable=SC2034 # for scripts/test and .ci/run
TEST_PACKAGES=(
    chromium chromium-driver chromium-sandbox curl faketime ffmpeg firefox-esr
    gir1.2-gst-rtsp-server-1.0 iproute2 libcriterion-dev mandoc mosquitto openssl python3-gi
    python3-jsonschema python3-numpy python3-onnx python3-paho-mqtt python3-pytest
    python3-pytest-xdist python3-selenium strace systemd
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

# Installs whichever are missing of the Debian packages named.
install_only() {
    local missing
    command -v apt-get >/dev/null || die "this needs Debian's apt-get, to install: $*"
    mapfile -t missing < <(comm -23 <(printf '%s\n' "$@" | sort -u) \
        <(dpkg-query -Wf '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort))
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    [[ ${lists_are_fresh-} ]] || as_root apt-get update -qq >&2
    lists_are_fresh=yes
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >&2
    # Debian starts a broker with the package, but the tests run their own.
    if [[ " ${missing[*]} " == *" mosquitto "* && -d /run/systemd/system ]]; then
        as_root systemctl disable --now mosquitto.service
    fi
}

# The same, with those that egret needs to build and to run.
install_packages() {
    install_only "${BUILD_PACKAGES[@]}" "${RUN_PACKAGES[@]}" "$@"
}

# Takes make's arguments.
build() {
    say "Building"
    make --silent --jobs="$(nproc)" "$@"
}

# The sanitizers' reports need only line numbers, which compile sooner.
sanitize() {
    export BUILD=$1 SANITIZE=$2 CFLAGS='-O2 -g1'
    # GLib's own allocator hides blocks from the one sanitizer, and hand-overs from the other.
    export G_SLICE=always-malloc
    # Otherwise oneTBB, under OpenVINO, loads its parts with RTLD_DEEPBIND, which sanitizers refuse.
    export TBB_ENABLE_SANITIZERS=1
}

# Aborting is what makes a finding fail a Criterion test, and tells it from egret's own status 1.
# GCC 12's leak checker may misjudge the thread-local storage of a library loaded late, and crash.
with_asan() {
    sanitize build/asan address,undefined
    export ASAN_OPTIONS=abort_on_error=1:intercept_tls_get_addr=0
    export LSAN_OPTIONS="suppressions='$PWD/.ci/leaks.supp':print_suppressions=0"
    export UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:print_stacktrace=1
}

# A daemon that runs out of its time to stop exits with threads unjoined.
with_tsan() {
    sanitize build/tsan thread
    export TSAN_OPTIONS="halt_on_error=1:report_thread_leaks=0:suppressions='$PWD/.ci/races.supp'"
}
