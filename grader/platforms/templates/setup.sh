#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Written by `grader bundle`.
# The system's python3 runs Gradescope's own harness, so it is left as it is.
set -euo pipefail

root="$(cd "${AUTOGRADER_ROOT:-/autograder}" && pwd)"
source_folder="$root/source"
versions=(3.14 3.13 3.12 3.11)
export DEBIAN_FRONTEND=noninteractive
umask 022

# Prints the interpreter's path, if it is a final release of 3.11 or later with ctypes and zlib.
suitable() {
    "$1" -I -c 'import ctypes, sys, zlib
if sys.version_info < (3, 11) or sys.version_info.releaselevel != "final":
    sys.exit(1)
print(sys.executable)' 2>/dev/null
}

find_python() {
    local name
    for name in python3 "${versions[@]/#/python}"; do
        suitable "$name" && return
    done
    return 1
}

install_with_apt() {
    local version candidate
    command -v apt-get >/dev/null && apt-get update || return 1
    for version in "${versions[@]}"; do
        candidate="$(LC_ALL=C apt-cache policy "^python${version/./\\.}\$" | awk '/Candidate:/ { print $2 }')"
        # Ubuntu 22.04 offers only 3.11.0~rc1, which lacks parts of the final release.
        if [[ "$candidate" == 3.* && "${candidate%%-*}" != *~* ]]; then
            apt-get install --yes --no-install-recommends "python$version"
            return
        fi
    done
    return 1
}

run_uv() {
    if [[ ! -x "$root/uv/bin/uv" ]]; then
        if ! python3 -m pip --version >/dev/null 2>&1; then
            apt-get update
            apt-get install --yes --no-install-recommends python3-pip
        fi
        python3 -m pip install --quiet --no-cache-dir --target "$root/uv" 'uv>=0.8,<1'
    fi
    "$root/uv/bin/uv" --no-cache "$@"
}

if ! python="$(find_python)"; then
    echo "There is no Python 3.11 or later. Installing one beside the system's."
    if ! { install_with_apt && python="$(find_python)"; }; then
        export UV_PYTHON_INSTALL_DIR="$root/python"
        run_uv python install --no-bin 3.13
        python="$(run_uv python find --no-project --managed-python 3.13)"
    fi
fi

if [[ -s "$source_folder/requirements.txt" ]]; then
    run_uv pip install --python "$python" --compile-bytecode \
        --target "$source_folder/packages" --requirements "$source_folder/requirements.txt"
fi

"$python" -I -m compileall -q "$source_folder/engine"
# The jail's spare user reads the packages through links, which do not pass through this folder.
find "$source_folder" -mindepth 1 -exec chmod a+rX {} +
chmod go-rwx "$source_folder"
echo "$python" >"$source_folder/interpreter"
echo "The autograder is ready, on $("$python" --version) at $python."
