# The words with which a test describes a machine. See the script `machine`.
# shellcheck shell=bash disable=SC2034,SC2154

vendors=/etc/OpenCL/vendors own=/home/ann/.config/OpenCL/vendors libraries=$(dirname "$system_loader")
user=ann program=compute arguments=() real_drivers=

put() { # FILE LINE...
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
    [[ $1 != /home/ann/* ]] || chown -R ann /home/ann
}

tool() { # NAME LINE: a mock of a system's command
    put "/opt/bin/$1" '#!/bin/sh' "$2"
    chmod 755 "/opt/bin/$1"
}

as_user() {
    setpriv --reuid "$user" --regid "$user" --init-groups "$@"
}

build_machine() {
    put /etc/passwd root:x:0:0::/root:/bin/sh ann:x:1000:1000::/home/ann:/bin/sh
    put /etc/group root:x:0: sudo:x:27:ann video:x:44: render:x:105: ann:x:1000:
    put /etc/os-release ID=debian
    install -D "$build/bin/clutch" /opt/clutch/bin/clutch
    install -D -t /opt/clutch/lib "$build"/lib/{libOpenCL.so.1,libclutch-tools.so}
    install -D -t /opt/bin "$build/bin/compute" "$here/compute.py"
    install -d -o ann /home/ann /opt/work
    cp "$system_loader" /opt/ocl-icd.so
    mount --bind /opt/clutch/lib/libOpenCL.so.1 "$system_loader"
    mount -t tmpfs none /proc/driver
    tool sudo 'exec "$@"'
    unset LD_LIBRARY_PATH OCL_ICD_VENDORS OPENCL_LAYER_PATH POCL_CACHE_DIR
    export HOME=/home/ann PATH=/opt/clutch/bin:/opt/bin:/usr/bin:/bin OCL_ICD_PROBE_TIMEOUT=1
    umask 022
}

hide_real_drivers() {
    for file in "$libraries"/lib{pocl,MesaOpenCL,RusticlOpenCL}.so.*.*.* /usr/lib/oclgrind/*icd.so; do
        [[ ! -e $file || ($real_drivers && $file =~ $real_drivers) ]] || mount --bind /dev/null "$file"
    done
}

with_ocl_icd() { umount "$system_loader"; }
without_sudo() { sed -i 's/27:ann/27:/' /etc/group; }
as_root() { user=root HOME=/root; }
in_container() { touch /.dockerenv; }
in_apptainer() { mkdir /.singularity.d && in_container; } # as an image that was made from Docker's is
in_kubernetes() { export KUBERNETES_SERVICE_HOST=cluster && in_container; }
doctor() { arguments=("$@"); }

fake() { # FILE NAME [OPTIONS [FAKE]]: a fake driver that nothing names
    install -D "$build/tests/${4:-driver}.fake" "$1"
    tr , '\n' <<<"name=$2,${3:-}" >"$1.conf"
}

driver() { # NAME [OPTIONS]
    fake "/opt/$1/lib$1.so" "$@"
    put "$vendors/$1.icd" "/opt/$1/lib$1.so"
}

real() { # NAME LIBRARY: one of the host's drivers
    real_drivers+=${real_drivers:+|}$2
    put "$vendors/$1.icd" "$2"
}

gpu() { # PCI-VENDOR [KERNEL-DRIVER [RENDER-NODE]]
    local folder=/sys/bus/pci/devices/0000:0$((++gpu_count)):00.0
    put "$folder/vendor" "$1"
    put "$folder/class" 0x030000
    [[ ! ${2:-} ]] || ln -s "../../drivers/$2" "$folder/driver"
    [[ ! ${3:-} ]] || mkdir -p "$folder/drm/$3"
}
gpu_count=0
last_gpu_has() { put "/sys/bus/pci/devices/0000:0$gpu_count:00.0/$1" "$2"; } # FILE VALUE

board_gpu() { # KERNEL-DRIVER [MODE [GROUP]]
    mkdir -p /sys/class/drm/renderD128/device
    ln -s "../../drivers/$1" /sys/class/drm/renderD128/device/driver
    node dri/renderD128 "${@:2}"
}

wsl() { # [FILE]: one that Windows lends, below /usr/lib/wsl
    node dxg
    [[ ${1:-} ]] || return 0
    mkdir -p /run/upper /run/work
    put "/run/upper/wsl/$1"
    mount -t overlay -o lowerdir=/usr/lib,upperdir=/run/upper,workdir=/run/work none /usr/lib
    mount --bind /opt/clutch/lib/libOpenCL.so.1 "$system_loader"
}

apt_has() { # PACKAGE=VERSION...: the host's apt answers from a list with just these
    mkdir -p /etc/apt/{apt.conf,preferences}.d /var/cache/apt /var/lib/dpkg
    touch /var/lib/dpkg/status
    put /etc/apt/sources.list 'deb [trusted=yes] file:/archive ./'
    for package in hello=1 "$@"; do
        printf 'Package: %s\nVersion: %s\nArchitecture: amd64\n\n' "${package%=*}" "${package#*=}"
    done >/var/lib/apt/lists/_archive_._Packages
}

node() { # NAME [MODE [GROUP]]: an empty file stands for a device node
    install -D -m "${2:-666}" -g "${3:-root}" /dev/null "/dev/$1"
}

nvidia_gpu() { gpu 0x10de nvidia && node nvidiactl && node nvidia0 && node nvidia-uvm; }
nvidia_driver() { driver nvidia "devices=g,needs=/dev/nvidiactl:/dev/nvidia0:/dev/nvidia-uvm,${1:-}"; }
amd_gpu() { gpu 0x1002 amdgpu renderD128 && node dri/renderD128 && node kfd; }
rocm_driver() { driver amdocl64 "devices=g,needs=/dev/dri/renderD128:/dev/kfd,${1:-}"; }
intel_gpu() { gpu 0x8086 i915 renderD128 && node dri/renderD128 "$@"; }
intel_driver() { driver intel "devices=g,needs=/dev/dri/renderD128,${1:-}"; }

# A driver and the program each link a libdep.so. The program's lacks what the driver needs, and with `both` the
# reverse is true too.
clashing_program() {
    fake /opt/new/libinner.so needy
    put /opt/c/new.c 'int newer(void) { return 0; }' "$([[ ${1:-} == both ]] || echo 'int older;')"
    put /opt/c/old.c 'int older;'
    put /opt/c/driver.c 'int newer(void); int (*use)(void) = newer;'
    put /opt/c/app.c 'extern int older; int *use = &older;'
    mkdir /opt/old
    cc -shared -fPIC /opt/c/new.c -Wl,-soname,libdep.so -o /opt/new/libdep.so
    cc -shared -fPIC /opt/c/old.c -Wl,-soname,libdep.so -o /opt/old/libdep.so
    cc -shared -fPIC /opt/c/driver.c -L/opt/new -Wl,--no-as-needed,-rpath,/opt/new -ldep -linner -o /opt/new/driver.so
    cc -w -I"$build/include" "$here/compute.c" /opt/c/app.c "$system_loader" -L/opt/old -Wl,-rpath,/opt/old -ldep -o /opt/bin/app 2>/dev/null
    put "$vendors/needy.icd" /opt/new/driver.so
    program=app
}

venv() { # FOLDER: with a wheel that carries ocl-icd
    put "$1/pyvenv.cfg" 'home = /usr/bin'
    install -D /opt/ocl-icd.so "$1/lib/python3.11/site-packages/tool.libs/libOpenCL-0a1b.so.1"
    install -D /bin/true "$1/bin/python"
    chown -R ann "$1"
    program="LD_PRELOAD=$1/lib/python3.11/site-packages/tool.libs/libOpenCL-0a1b.so.1 compute"
}
