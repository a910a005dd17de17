"""The words in a heading that say what its column holds. Where one is chosen, the earlier word wins."""

VERTEX_HEADINGS = ("vertex", "node", "variable", "name", "taxon", "tip", "id")
LABEL_HEADINGS = ("label", "state", "value", "class", "observation")
PARENT_HEADINGS = ("parent", "ancestor", "manager")
FIRST_END_HEADINGS = (*PARENT_HEADINGS, "source", "src", "from", "origin")
SECOND_END_HEADINGS = ("child", "target", "dst", "dest", "to", "descendant", "destination", "employee")
