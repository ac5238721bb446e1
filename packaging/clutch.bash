# Bash completion for clutch.
# shellcheck shell=bash

_clutch_drivers() {
    local file
    for file in /etc/OpenCL/vendors/*.icd "${XDG_CONFIG_HOME:-$HOME/.config}"/OpenCL/vendors/*.icd; do
        [[ -e $file ]] && basename "$file" .icd
    done
}

_clutch() {
    local current=${COMP_WORDS[COMP_CWORD]} words=""
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --require) words="gpu cpu accelerator fp64 1.2 2.0 3.0" ;;
    --devices) words="gpu cpu accelerator $(_clutch_drivers)" ;;
    --trace) words="problems discovery calls tables errors summary check sync profile timeline passive all help" ;;
    --trace-format) words="text json perfetto" ;;
    --select | disable | enable | isolate) words=$(_clutch_drivers) ;;
    *)
        if ((COMP_CWORD == 1)); then
            words="doctor list run check profile add disable enable isolate bundle adopt --help --version"
        elif [[ $current == -* ]]; then
            case ${COMP_WORDS[1]} in
            doctor) words="--require --strict --fix --verbose --json --timeout" ;;
            list) words="--json --timeout" ;;
            run) words="--select --devices --healthy --trace --trace-file --trace-format --timeout" ;;
            check) words="--json --ignore --sync --deep --timeout" ;;
            profile) words="-o --json --baseline --threshold --save-programs --timeout" ;;
            add) words="--name --system" ;;
            disable | enable) words="--system" ;;
            bundle) words="--fallback" ;;
            adopt | isolate) words="--undo" ;;
            esac
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _clutch clutch
