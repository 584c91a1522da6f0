#!/usr/bin/env bash
# Cross-compiles the engine for 64-bit Arm, and runs its tests under qemu-user: NEON beside scalar code, and both
# against the oracle.
set -euo pipefail

./dev build >/dev/null # for the packages that configuring needs
./dev need libcmocka-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

tree=$PWD/build/arm
root=$tree/root
libraries=$root/usr/lib/aarch64-linux-gnu

# Arm's builds of the libraries that these tests link go into a folder of our own, so the system gains no architecture.
if [[ ! -d $root ]]; then
    mkdir -p "$tree/apt/lists/partial" "$tree/apt/packages"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$tree/apt/lists"
        -o Dir::State::Status=/dev/null -o Dir::Cache="$tree/apt")
    "${apt[@]}" update
    (cd "$tree/apt/packages" && "${apt[@]}" download libcmocka-dev libcmocka0 libmsgpack-dev libmsgpackc2 \
        libjansson-dev libjansson4 libssl-dev libssl3)
    for package in "$tree"/apt/packages/*.deb; do dpkg -x "$package" "$root.partial"; done
    sed -i "s|=/usr|=$root/usr|" "$root.partial"/usr/lib/aarch64-linux-gnu/pkgconfig/*.pc
    mv "$root.partial" "$root"
fi

# The programs' other libraries are found on the host. They are configured, and never built.
PKG_CONFIG_PATH=$libraries/pkgconfig cmake -S . -B "$tree/build" -G Ninja --log-level=WARNING -DBUILD_TESTING=ON -DHITD_WERROR=ON \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
    -DCMAKE_C_FLAGS="-isystem $root/usr/include/aarch64-linux-gnu" \
    -DCMAKE_LIBRARY_PATH="$libraries;/usr/lib/$(gcc -print-multiarch)" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;/usr/aarch64-linux-gnu" >/dev/null
cmake --build "$tree/build" --target tests/unit/world/all
ctest --test-dir "$tree/build" --output-on-failure --no-tests=error -R '^world_' -j "$(nproc)"
