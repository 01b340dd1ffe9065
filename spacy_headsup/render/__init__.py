"""Pictures of trees, heads and grammars: SVG, HTML, LaTeX and terminal text."""
