# What the scripts share. They source it from the root of the repository.

# Where scripts/vulkan installs.
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/throng/vulkan"

install_debian_packages() {
    local as_root=()
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    echo "Installing $*" >&2
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Runs a command with the shader compiler that SHADERC_LIB_DIR names, or else the one that comes with the software driver.
with_shaderc() {
    [[ -n "${SHADERC_LIB_DIR:-}" ]] || scripts/vulkan --install
    local folder="${SHADERC_LIB_DIR:-$prefix/lib}"
    SHADERC_LIB_DIR=$folder LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@"
}

# Without one, Mesa's processes race to make a folder of their own.
provide_runtime_folder() {
    [[ -z "${XDG_RUNTIME_DIR:-}" ]] || return 0
    XDG_RUNTIME_DIR=$(mktemp -d)
    export XDG_RUNTIME_DIR
    trap 'rm -rf "$XDG_RUNTIME_DIR"' EXIT
}
