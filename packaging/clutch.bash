# Bash completion for clutch. The command itself says which words may come next.
# shellcheck shell=bash

_clutch() {
    local word current=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    while IFS= read -r word; do
        [[ $word == "$current"* ]] && COMPREPLY+=("$(printf %q "$word")")
    done < <("${1/#\~/$HOME}" --complete "$current" "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}

complete -o default -F _clutch clutch
