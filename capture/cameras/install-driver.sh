#!/usr/bin/env bash
# Install one camera's driver and its udev rules, on Debian 12+ or Ubuntu 22.04+.
# Usage: install-driver.sh KIND PYTHON
set -euo pipefail
kind=$1 python=$2
as_root() { if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi; }
packages() { as_root apt-get update -qq; as_root apt-get install -y --no-install-recommends "$@"; }

# The camera is opened to the video group and to whoever is at the screen, and to nobody else.
allow() {
  local match rules=/etc/udev/rules.d/60-reidweb-$kind.rules
  as_root mkdir -p /etc/udev/rules.d
  for match in "$@"; do
    echo "SUBSYSTEM==\"usb\", $match, MODE=\"0660\", GROUP=\"video\", TAG+=\"uaccess\""
  done | as_root tee "$rules" >/dev/null
}

case $kind in
  kinect1)
    packages libfreenect0.5
    allow 'ATTR{idVendor}=="045e", ATTR{idProduct}=="02ae|02bf|02b0|02c2|02ad|02be"'
    ;;
  kinect2)
    packages build-essential cmake git pkg-config libusb-1.0-0-dev libturbojpeg0-dev libglfw3-dev ocl-icd-opencl-dev
    source=$(mktemp -d)
    trap 'rm -rf "$source"' EXIT
    git clone --depth 1 --branch v0.2.1 https://github.com/OpenKinect/libfreenect2 "$source"
    cmake -S "$source" -B "$source/build" -DENABLE_CXX11=ON -DENABLE_CUDA=OFF -DBUILD_EXAMPLES=OFF -DBUILD_OPENNI2_DRIVER=OFF
    cmake --build "$source/build" --parallel
    as_root cmake --install "$source/build"
    as_root ldconfig
    "$python" -m pip install 'freenect2==0.2.3'
    allow 'ATTR{idVendor}=="045e", ATTR{idProduct}=="02c4|02d8|02d9"'
    ;;
  realsense)
    packages libusb-1.0-0
    "$python" -m pip install pyrealsense2
    allow 'ATTR{idVendor}=="8086|38e5", ATTR{product}=="*RealSense*"'
    ;;
  orbbec)
    packages libgl1
    # Its own requirements are for its examples, and would take NumPy back to version 1.
    "$python" -m pip install --no-deps 'pyorbbecsdk2==2.1.2'
    allow 'ATTR{idVendor}=="2bc5"'
    ;;
esac

if [[ -d /run/udev ]]; then
  as_root udevadm control --reload-rules
  as_root udevadm trigger --subsystem-match=usb
fi
as_root usermod --append --groups video "$(id -un)"
echo "Installed. Plug the camera in again, and log in again if this account was not in the video group." >&2
