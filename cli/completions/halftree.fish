# Completes halftree's commands and options, which it reads from --help, and otherwise file names.

function __halftree_offer
    set -l words (commandline --tokenize --cut-at-cursor)
    $words[1] $words[2] --help 2>/dev/null |
        string replace --regex --filter '^  ([a-z-][a-z0-9-]*)(?: \S+)?  +' '$1\t'
end

complete halftree --no-files --condition __fish_is_first_arg --arguments '(__halftree_offer)'
complete halftree --condition 'string match --quiet -- "-*" (commandline --current-token)' \
    --arguments '(__halftree_offer)'
