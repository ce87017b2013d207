#!/usr/bin/env bash
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=systemd/common.sh
source "$here/common.sh"

usage="Usage: sudo $0 [--device-id NAME] [--no-broker] [--voice]

Installs or upgrades affectd as a service, from this checkout, on 64-bit Raspberry Pi OS or Debian
(Bookworm or later). Settings, passwords and sessions are kept.

  --device-id NAME  The daemon's name in topics, on a first install. Default: the host name.
  --no-broker       Leave Mosquitto alone, because the lab has a broker of its own.
  --voice           Also hear and speak, as the service affectd-voice. Later upgrades keep it."

config=/etc/affectd/affectd.toml
passwords=/etc/affectd/passwords
device_id=
with_broker=true
with_voice=false

read_options() {
    while (($#)); do
        case $1 in
        --device-id)
            check_name "${2:-}"
            device_id=$2
            shift
            ;;
        --no-broker) with_broker=false ;;
        --voice) with_voice=true ;;
        -h | --help)
            echo "$usage"
            exit
            ;;
        *) fail "There is no option $1."$'\n'"$usage" 2 ;;
        esac
        shift
    done
    [[ $device_id != avatar && $device_id != operator && $device_id != voice ]] ||
        fail "$device_id is an account of the broker. Choose another --device-id." 2
}

check_system() {
    command -v dpkg >/dev/null || fail "This installer needs Raspberry Pi OS or Debian."
    # Not uname: 32-bit Raspberry Pi OS runs on a 64-bit kernel.
    local architecture libc
    architecture=$(dpkg --print-architecture)
    [[ $architecture == arm64 || $architecture == amd64 ]] ||
        fail "This system is $architecture, and Numba has no wheels for 32-bit systems. \
Write Raspberry Pi OS (64-bit) to the card."
    libc=$(getconf GNU_LIBC_VERSION)
    dpkg --compare-versions "${libc#* }" ge 2.36 ||
        fail "This system is too old for Python 3.11. Use Bookworm or later."
    need_root
}

setting() {
    /usr/bin/python3 -I - "$config" "$@" <<'PYTHON'
import sys, tomllib
try:
    with open(sys.argv[1], "rb") as file:
        value = tomllib.load(file)
except ValueError as error:
    sys.exit(f"{sys.argv[1]} is not valid TOML: {error}")
for key in sys.argv[2:]:
    value = value.get(key, {})
print(value or "")
PYTHON
}

check_choices() {
    if [[ ! -e $config ]]; then
        read_options --device-id "${device_id:-$(uname -n)}"
    elif [[ $device_id && $device_id != "$(setting device_id)" ]]; then
        fail "$config has another device_id. Change it there, and leave out --device-id." 2
    fi
    if [[ -e $config && ! -e /etc/mosquitto/conf.d/affectd.conf && -e /opt/affectd/current ]]; then
        with_broker=false # As at the first install.
    fi
    if [[ -e /etc/systemd/system/affectd-voice.service ]]; then with_voice=true; fi
    if $with_broker && [[ ! -e /etc/mosquitto/conf.d/affectd.conf ]] &&
        grep -Eqs '^\s*(listener|port|password_file|acl_file|allow_anonymous|plugin)\s' \
            /etc/mosquitto/mosquitto.conf /etc/mosquitto/conf.d/*.conf; then
        fail "Mosquitto is already set up here, and affectd's accounts would lock out its clients. \
Add --no-broker, or remove its listeners and accounts from /etc/mosquitto."
    fi
}

install_packages() {
    local packages=(python3-venv bluez kmod udev) states
    if $with_broker; then packages+=(mosquitto); fi
    if $with_voice; then packages+=(espeak-ng libportaudio2); fi
    if ! states=$(dpkg-query --show --showformat='${db:Status-Status}\n' "${packages[@]}" 2>&1) ||
        grep -qvx installed <<<"$states"; then
        echo "Installing ${packages[*]}."
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}"
    fi
}

make_user() {
    getent passwd affectd >/dev/null || useradd --system --user-group --groups dialout \
        --home-dir /var/lib/affectd --shell /usr/sbin/nologin affectd
    install -d -o affectd -g affectd -m 700 /var/lib/affectd /var/cache/affectd
}

write_settings() {
    install -d /etc/affectd
    install -d -g affectd -m 750 "$passwords"
    if [[ ! -e $config ]]; then
        sed "s/@DEVICE_ID@/$device_id/" "$here/affectd.toml" |
            install -g affectd -m 640 /dev/stdin "$config"
    fi
    if [[ ! -e /etc/affectd/operator.toml ]]; then
        device_id=$(setting device_id)
        sed "s/@DEVICE_ID@/${device_id:-$(uname -n)}/" "$here/operator.toml" \
            >/etc/affectd/operator.toml
    fi
    account=$(setting mqtt username)
    if [[ $(setting mqtt password_file) == ?(/etc/affectd/)"passwords/$account" ]]; then
        check_name "$account"
        make_password "$passwords/$account"
        chown root:affectd "$passwords/$account"
        chmod 640 "$passwords/$account"
    fi
    if $with_voice; then
        make_password "$passwords/voice"
        chown root:affectd "$passwords/voice"
        chmod 640 "$passwords/voice"
    fi
}

# Into whichever of two folders is not in use, so that a failed upgrade leaves the service as it is.
build() {
    venv=/opt/affectd/a
    if [[ $(readlink /opt/affectd/current) == a ]]; then venv=/opt/affectd/b; fi
    echo "Installing affectd and its dependencies in $venv."
    /usr/bin/python3 -m venv --clear "$venv"
    # From a copy: pip would leave root's files in the checkout.
    mkdir "$venv/source"
    cp -r "$here"/../{pyproject.toml,README.md,LICENSE,affectd,edge,firmware_bridge,models} \
        "$venv/source"
    chmod -R a+rX "$venv/source"
    local extra=
    if $with_voice; then extra='[voice]'; fi
    "$venv/bin/pip" install --quiet --no-cache-dir --only-binary :all: "$venv/source$extra" ||
        fail "pip failed, and the service is as it was. Check the network and the date."
    rm -r "$venv/source"

    echo "Compiling the kernels. This can take minutes."
    runuser -u affectd -- env -i -C / CACHE_DIRECTORY=/var/cache/affectd \
        "$venv/bin/affectd" run --prepare --config "$config" ||
        fail "The new version does not start with $config. The service is as it was."
    if $with_voice; then
        runuser -u affectd -- env -C / -u XDG_DATA_HOME HOME=/var/lib/affectd \
            "$venv/bin/affectd" models --config "$config" ||
            fail "The voice's models could not be fetched. The service is as it was."
    fi
}

set_up_broker() {
    local shipped=/opt/affectd/shipped hashes=/etc/mosquitto/affectd.passwd name
    install -d "$shipped"
    make_password "$passwords/avatar"
    make_password "$passwords/operator"
    for name in avatar operator voice "$account"; do
        if [[ -f $passwords/$name ]]; then hash_password "$passwords/$name" "$hashes"; fi
    done
    install_editable "$here/mosquitto/affectd.acl" {/etc/mosquitto,"$shipped"}/affectd.acl
    install_editable "$here/mosquitto/affectd.conf" {/etc/mosquitto/conf.d,"$shipped"}/affectd.conf
    install -m 644 "$here/mosquitto/affectd-network.conf.example" /etc/mosquitto/conf.d
    chown mosquitto: "$hashes" /etc/mosquitto/affectd.acl
    chmod 600 "$hashes" /etc/mosquitto/affectd.acl
    chmod 644 /etc/mosquitto/conf.d/affectd.conf
    systemctl --quiet enable mosquitto
}

switch_over() {
    local is_voice_new=false
    install -m 644 "$here/affectd.service" "$here/affectd-shimmer.service" /etc/systemd/system
    install -m 644 "$here/70-affectd.rules" /etc/udev/rules.d
    install -m 755 "$here/affectd.sh" /usr/local/bin/affectd
    sync # A power cut must not leave the link pointing at half-written files.
    ln -sfn "${venv##*/}" /opt/affectd/current
    systemctl --quiet enable affectd affectd-shimmer
    if $with_voice; then
        if [[ ! -e /etc/systemd/system/affectd-voice.service ]]; then is_voice_new=true; fi
        install -m 644 "$here/affectd-voice.service" /etc/systemd/system
        # An upgrade must not open a microphone that someone has switched off.
        if $is_voice_new; then systemctl --quiet enable affectd-voice; fi
    fi
    if ! is_booted; then
        echo "Installed. systemd is not running here, so affectd will start at the next boot."
        return
    fi
    systemctl daemon-reload
    if systemctl --quiet is-active systemd-udevd; then
        udevadm control --reload
        udevadm trigger --subsystem-match=usb-serial --subsystem-match=tty
    fi
    if $with_broker; then
        systemctl restart mosquitto || fail "Mosquitto did not start. See: journalctl -u mosquitto"
    fi
    systemctl restart affectd || fail "affectd did not start. See: journalctl -u affectd"
    if $is_voice_new; then
        systemctl start affectd-voice
    elif $with_voice; then
        systemctl try-restart affectd-voice
    fi
    echo "affectd is running. Its settings are in $config."
}

read_options "$@"
check_system
exec 9>/run/affectd-install.lock
flock --nonblock 9 || fail "Another installer is running."
check_choices
install_packages 9>&-
make_user
write_settings
build
if $with_broker; then set_up_broker; fi
switch_over
[[ -e /etc/udev/rules.d/71-affectd-cyton.rules || -e /etc/affectd/shimmer.env ]] ||
    echo "Next, name your devices with $here/attach.sh, as docs/deployment.md describes."
