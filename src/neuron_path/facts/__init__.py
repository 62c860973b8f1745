"""Hardware, SDK releases and doc links as data with their sources, and arithmetic on them."""
