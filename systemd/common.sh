# shellcheck shell=bash
# Shared by the scripts beside this file.

fail() {
    echo "${0##*/}: $1" >&2
    exit "${2:-1}"
}

need_root() {
    ((EUID == 0)) || fail "Run this with sudo."
}

# False in a chroot, as when an SD card's image is prepared.
is_booted() {
    [[ -d /run/systemd/system ]]
}

check_name() {
    [[ $1 =~ ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$ ]] ||
        fail "'$1' cannot be a name. Use 1 to 64 letters, digits, _ . or -, with no . or - first." 2
}

# make_password FILE: a random one, unless there is one already.
make_password() {
    [[ -s $1 ]] || (umask 077 && od -An -N16 -tx1 /dev/urandom | tr -d ' ' >"$1")
}

# hash_password FILE HASHES: sets the account named after FILE in Mosquitto's password file.
# The password passes through files and builtins only, so that no process list shows it.
hash_password() (
    umask 077
    name=${1##*/}
    scratch=$(mktemp -d "$2.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    printf '%s:%s\n' "$name" "$(head -n 1 "$1")" >"$scratch/hashes"
    mosquitto_passwd -U "$scratch/hashes"
    if [[ -e $2 ]]; then
        awk -F: -v name="$name" '$1 "" != name' "$2" >>"$scratch/hashes"
        chown --reference="$2" "$scratch/hashes"
    fi
    mv "$scratch/hashes" "$2"
)

# install_editable SOURCE TARGET SHIPPED: updates TARGET unless the user has changed it. SHIPPED is
# where the version that was last installed is remembered.
install_editable() {
    if [[ ! -e $2 ]] || cmp -s "$2" "$3"; then
        cp "$1" "$2"
    elif ! cmp -s "$1" "$2" && ! cmp -s "$1" "$3"; then
        cp "$1" "$2.new"
        echo "Kept your $2. Compare it with the new version, $2.new."
    fi
    cp "$1" "$3"
}
