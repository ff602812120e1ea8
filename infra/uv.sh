#!/bin/sh
# Runs uv with the given arguments. A machine without uv gets a private copy in .tools/.
set -eu

UV_VERSION=0.13.15
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"

# pip and apt trust the system's certificates, as behind a company's proxy. So should uv.
export UV_SYSTEM_CERTS="${UV_SYSTEM_CERTS:-true}"

works() { "$@" >/dev/null 2>&1; }

# --target changes nothing in the system's Python, so an externally managed pip allows it.
fetch_uv_with() {
    echo "Fetching uv $UV_VERSION into .tools" >&2
    PIP_ROOT_USER_ACTION=ignore PIP_REQUIRE_VIRTUALENV=0 PIP_USER=0 "$1" -m pip install \
        --quiet --disable-pip-version-check --upgrade --target "$tools/uv" "uv==$UV_VERSION" >&2
}

# Debian and Ubuntu ship Python with neither pip nor ensurepip.
install_pip() {
    if ! works command -v apt-get; then
        echo "Paceline's set-up needs uv or pip. Install either one, then try again." >&2
        exit 1
    fi
    sudo=""
    [ "$(id -u)" = 0 ] || sudo="sudo "
    by_hand="${sudo}apt-get update && ${sudo}apt-get install -y --no-install-recommends python3-pip"
    if [ -n "$sudo" ] && ! works sudo -n true && ! { works command -v sudo && [ -t 0 ]; }; then
        printf "Paceline's set-up needs pip. Run this, then try again:\n  %s\n" "$by_hand" >&2
        exit 1
    fi
    echo "Paceline's set-up needs pip. Installing with: $by_hand" >&2
    # The update fails over any one unreachable source, which need not be the one that we use.
    $sudo apt-get update >/dev/null || true
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends python3-pip >/dev/null
}

if works uv --version; then
    exec uv "$@"
fi
if ! works "$tools/uv/bin/uv" --version; then
    if works python3 -m pip --version; then
        fetch_uv_with python3
    elif works python3 -m venv "$tools/pip"; then
        fetch_uv_with "$tools/pip/bin/python"
    else
        install_pip
        fetch_uv_with /usr/bin/python3
    fi
fi
exec "$tools/uv/bin/uv" "$@"
