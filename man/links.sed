# A man page cannot follow a link, so each link in the Markdown says where it leads. For sed -E.

# A section is named as its heading is. A page's description is just the page.
s/\.md#description\)/.md)/g
:hyphen
s/(\]\([^)#]*#[^)-]*)-/\1 /
t hyphen
s/(\]\([^)#]*#)([^)]*)/\1\U\2/g

# The text may name the section, the page or its command already.
s/\[([A-Z ]+)\]\(#\1\)/[\1](-)/g
s/\[(halftree[a-z-]*\([157]\))\]\([^)#]*#([^)]*)\)/\2 in [\1](-)/g
s/\[(halftree[a-z-]*\([157]\))\]\([^)]*\)/[\1](-)/g
s/\[([a-z-]+)\]\(halftree-\1\.1\.md\)/[\1](-)/g

s/\]\((halftree[a-z-]*)\.([157])\.md#([^)]*)\)/](-) (see \3 in \1(\2))/g
s/\]\((halftree[a-z-]*)\.([157])\.md\)/](-) (see \1(\2))/g
s/\]\(#([^)]*)\)/](-) (see \1)/g
