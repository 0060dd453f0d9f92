#compdef halftree
# Completes halftree's commands and options, which it reads from --help, and otherwise file names.

local -a asked offered
if ((CURRENT > 2)); then
  [[ $PREFIX == -* ]] || { _files; return }
  compset -P '*=' && { _files; return }
  asked=("$words[2]")
fi
offered=(${(f)"$($words[1] $asked --help 2>/dev/null |
  sed -nE 's/^  ([a-z-][a-z0-9-]*)( [^ ]+)?  +/\1:/p')"})
_describe 'command or option' offered
