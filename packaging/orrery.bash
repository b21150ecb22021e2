# Bash completion for orrery. It reads the program's --help, so it knows every command and option.
# shellcheck shell=bash

_orrery() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z0-9-]*\).*/\1/p')"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# With nothing offered, bash completes file names.
complete -o default -F _orrery orrery
